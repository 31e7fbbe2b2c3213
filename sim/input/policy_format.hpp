#pragma once

#include <memory>

#include "sim/input/format.hpp"
#include "sim/policy/policy.hpp"

namespace retrysim::formats {

/// Reads a policy whose references have been resolved.
Format<std::shared_ptr<const Policy>> policy();

/// What its schema refers to: a reference, or a policy with or without `extends`.
Json policy_schema();

/// A valid, resolved policy with its defaults written out, in every layer.
Json with_policy_defaults(Json policy);

/// The keys that a policy may have, or those within one of them.
std::vector<std::string> policy_keys(const std::string& section = "");

/// Which kind a `breaker` or a `retry_budget` is: the key that marks it, or nothing.
std::string kind_of(const Json& mechanism);

}  // namespace retrysim::formats
