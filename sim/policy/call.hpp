#pragma once

#include <cstdint>

#include "sim/engine/random.hpp"
#include "sim/policy/money.hpp"
#include "sim/policy/result.hpp"

namespace retrysim {

/// A hash that stands for an idempotency key.
using IdempotencyKey = std::uint64_t;
constexpr IdempotencyKey no_key = 0;

/// What the layers of a policy know about the call that they share.
struct Call {
  RandomKey draws;
  std::uint32_t client = 0;
  std::uint32_t jitter_draws = 0;
  std::uint32_t other_draws = 0;  // keys and throttling, kept apart so that they shift no jitter
  bool write = false;
  bool priced = false;  // the fields below `payload` are only kept if so
  std::uint64_t payload = 0;
  /// What the call will have cost after one more request, as far as the client can tell: a request
  /// with no answer may be billed in full.
  Money cost_with_next = 0;
  Money ceiling = 0;  // what its workflow had left when it began
};

/// Why a caller stopped waiting.
enum class Cut : std::uint8_t {
  timeout,
  deadline,
  hedge_lost,
  workflow_time,
  clock_stopped,
  never_ends
};
constexpr std::array<std::string_view, 6> cut_names{"timeout",       "deadline",      "hedge_lost",
                                                    "workflow_time", "clock_stopped", "never_ends"};
constexpr std::string_view name_of(Cut cut) { return cut_names[static_cast<std::size_t>(cut)]; }

/// Something in progress. Unless it is cancelled first, it answers its caller at most once.
class Work {
 public:
  virtual void cancel(Cut why) = 0;

 protected:
  ~Work() = default;
};

class Caller {
 public:
  virtual void answer(const Result& result) = 0;

  Work* work = nullptr;  // set by whoever takes the job, before anything else

 protected:
  ~Caller() = default;
};

/// A policy layer or a dependency.
class Target {
 public:
  virtual ~Target() = default;

  /// May answer before it returns. Returns a time by which the answer is certain to come, or
  /// `never`; this spares the caller a timer that could not fire.
  virtual Nanos start(Caller& caller, Call& call, IdempotencyKey key) = 0;
};

}  // namespace retrysim
