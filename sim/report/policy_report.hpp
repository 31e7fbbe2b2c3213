// The reports of `show`.
#pragma once

#include "sim/json/json.hpp"
#include "sim/policy/policy.hpp"
#include "sim/report/document.hpp"

namespace retrysim {

/// `resolved` is the policy's JSON with its defaults written out.
Document policy_document(const Policy& policy, const Json& resolved);
Json policy_json(const Policy& policy, const Json& resolved);

}  // namespace retrysim
