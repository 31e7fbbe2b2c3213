#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "sim/world/choice_point.hpp"

namespace retrysim {

/// The outcomes that are worth trying for a request: one for each thing that the policies can tell
/// apart, at each moment that their timers make special.
class Alphabet {
 public:
  /// `commits_matter` is false if no check and no key depends on commits.
  Alphabet(const Scenario& scenario, const std::vector<const Policy*>& policies,
           bool commits_matter, bool early_retries_matter, Nanos horizon);

  /// The plainest first. They last as long as the alphabet.
  std::vector<const Outcome*> outcomes_at(const ChoicePoint& point);

  /// Failures that take `latency`, and a hang.
  std::vector<const Outcome*> slow_failures(Nanos latency);

  /// A status, with its code, for each class: "503", "400 quota_exceeded".
  [[nodiscard]] std::vector<std::string> status_names() const;
  [[nodiscard]] bool tries_retry_after() const;

 private:
  struct StatusClass {
    std::uint16_t status;
    std::string code;
    bool retry_after_matters = false;
  };
  struct Moments {
    std::vector<Nanos> for_success;
    std::vector<Nanos> for_failure;
    std::vector<Nanos> times_left;  // for a failure and its Retry-After, before each deadline
  };

  [[nodiscard]] Moments moments_at(const ChoicePoint& point) const;
  /// `status` is an index into the classes, or their count for a success.
  const Outcome* intern(std::size_t status, Fault fault, bool commits, Nanos latency,
                        Nanos retry_after = no_retry_after);

  std::vector<StatusClass> classes_;
  std::vector<Nanos> retry_afters_;
  std::vector<Nanos> slow_failure_times_{0};
  std::vector<Nanos> pauses_;
  bool commits_matter_;
  Nanos horizon_;
  std::map<std::tuple<std::size_t, Fault, bool, Nanos, Nanos>, Outcome> outcomes_;
};

}  // namespace retrysim
