// What a program needs to load scenarios, add a policy of its own, run them and check the results.
#pragma once

#include "sim/analysis/checks.hpp"
#include "sim/analysis/experiment.hpp"
#include "sim/engine/errors.hpp"
#include "sim/input/loader.hpp"
#include "sim/report/comparison.hpp"
