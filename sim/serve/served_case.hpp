#pragma once

#include "sim/analysis/study.hpp"

namespace retrysim {

/// The study as `serve` plays it: its workflows and load give way to a read and a write for each
/// dependency. `under_test` may be null. Throws InputError if HTTP cannot play the scenario.
Case served_case(const Study& study, const Policy* under_test, const Sampling& sampling);

}  // namespace retrysim
