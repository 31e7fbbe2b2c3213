// The reports of `verify`.
#pragma once

#include "sim/analysis/summary.hpp"
#include "sim/analysis/verify/verify.hpp"
#include "sim/json/json.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

/// `replay` holds the results of the counterexample as a scenario, and is null if there is none.
Document verify_document(const Case& subject, const Verification& verification,
                         const Summary* replay);
Json verify_json(const Case& subject, const Verification& verification, const Summary* replay,
                 Json counterexample);

}  // namespace retrysim
