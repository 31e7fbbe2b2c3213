// Short ways for a test to go from JSON to results.
#pragma once

#include <string>
#include <vector>

#include "sim/analysis/experiment.hpp"

namespace retrysim::testing {

/// `policy` is a JSON object, or the name of a built-in.
std::shared_ptr<const Policy> policy_from(const std::string& policy);
Case case_from(const std::string& scenario, const std::string& policy,
               const Sampling& sampling = {});
Summary simulate(const std::string& scenario, const std::string& policy,
                 const Sampling& sampling = {});

/// A scenario with one dependency, "api". `more` is further top-level keys, each after a comma.
std::string with_api(const std::string& dependency, const std::string& calls = R"([{"to": "api"}])",
                     const std::string& more = "");
inline const std::string one_write = R"([{"to": "api", "write": true}])";

/// The events of one kind in the first run. They point into `subject`.
std::vector<TraceEvent> events_of(const Case& subject, TraceEvent::Kind kind);
/// The waits that the first run planned, in milliseconds.
std::vector<double> waits_ms(const Case& subject);

/// The message with which the input is refused; empty if it is accepted.
std::string scenario_error(const std::string& scenario);
std::string policy_error(const std::string& policy);

}  // namespace retrysim::testing
