#pragma once

#include <cstdint>

#include "sim/policy/call.hpp"
#include "sim/policy/policy.hpp"

namespace retrysim {

enum class WaitReason : std::uint8_t { immediate, backoff, retry_after, hedge, rule };
constexpr std::array<std::string_view, 5> wait_reason_names{"immediate", "backoff", "retry_after",
                                                            "hedge", "rule"};
constexpr std::string_view name_of(WaitReason reason) {
  return wait_reason_names[static_cast<std::size_t>(reason)];
}

/// Hears what the layers of a policy decide.
class PolicyListener {
 public:
  virtual void retry_planned(Call& call, const LayerSettings& layer, const Result& failure,
                             Nanos wait, WaitReason reason) = 0;
  /// The time really waited, which is less than planned if the call was cut; or `never`.
  virtual void waited(Call& call, Nanos time) = 0;
  virtual void rejected(Call& call, const LayerSettings& layer, const Result& rejection) = 0;
  virtual void breaker_changed(Call& call, const LayerSettings& layer, Breaker::State state) = 0;

 protected:
  ~PolicyListener() = default;
};

/// Stands in for jitter draws, to pin them or to search over them.
class JitterSource {
 public:
  virtual ~JitterSource() = default;
  /// A value in [0, 1] for the next wait of the run.
  virtual double draw() = 0;
};

}  // namespace retrysim
