#pragma once

#include <optional>
#include <set>
#include <vector>

#include "sim/world/trace.hpp"

namespace retrysim {

struct PastAttempt {
  Nanos start = 0;
  Nanos end = never;
  Result result{};
  std::optional<Cut> cut{};  // set if it ended with no answer
  IdempotencyKey key = no_key;
  bool reuses_key = false;  // an earlier attempt, of any call to the dependency, carried it
};

struct PastCall {
  std::uint64_t id = 0;
  const CallSpec* spec = nullptr;
  std::vector<PastAttempt> attempts{};
  bool succeeded = false;
  std::optional<Stop> stop{};  // of a simulated call that failed; a real client does not say
};

/// The attempts of a client, real or simulated, call by call. Downstream calls are left out.
class CallHistory final : public Observer {
 public:
  void observe(const TraceEvent& event) override;

  /// In order of beginning.
  [[nodiscard]] const std::vector<PastCall>& calls() const { return calls_; }

 private:
  std::vector<PastCall> calls_;
  std::set<std::pair<std::size_t, IdempotencyKey>> keys_;
};

/// From the end of the attempt before `index` to its start; none if they overlap.
std::optional<Nanos> wait_before(const PastCall& call, std::size_t index);

}  // namespace retrysim
