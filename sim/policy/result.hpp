#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/engine/time.hpp"

namespace retrysim {

/// How an attempt ended. The last three are decided by the client, which sends nothing.
enum class Ending : std::uint8_t {
  response,
  timeout,
  reset,
  refused,
  breaker_open,
  throttled,
  unaffordable
};
constexpr std::array<std::string_view, 7> ending_names{
    "response", "timeout", "reset", "refused", "breaker_open", "throttled", "unaffordable"};

/// Why a failed call made no further attempt.
enum class Stop : std::uint8_t {
  not_retryable,
  breaker,
  attempts,
  retry_after,
  deadline,
  retry_budget,
  throttle,
  max_cost,
  workflow_cost,
  workflow_time,
};
constexpr std::array<std::string_view, 10> stop_names{
    "not_retryable", "breaker",  "attempts", "retry_after",   "deadline",
    "retry_budget",  "throttle", "max_cost", "workflow_cost", "workflow_time"};

constexpr std::string_view name_of(Ending ending) {
  return ending_names[static_cast<std::size_t>(ending)];
}
constexpr std::string_view name_of(Stop stop) { return stop_names[static_cast<std::size_t>(stop)]; }

struct ResponseText {
  std::string code;
  std::string body;
};

constexpr Nanos no_retry_after = -1;

/// All that a client learns from an attempt or a call.
struct Result {
  Ending ending = Ending::response;
  Stop stop = Stop::not_retryable;  // set by each layer that gives up
  bool replayed = false;            // the server answered from its store of idempotency keys
  std::uint16_t status = 0;
  Nanos retry_after = no_retry_after;
  Nanos breaker_open_for = 0;  // if an open breaker ended the call
  const ResponseText* text = nullptr;

  [[nodiscard]] bool ok() const { return ending == Ending::response && status < 400; }
  [[nodiscard]] bool has_retry_after() const { return retry_after != no_retry_after; }
  [[nodiscard]] std::string_view code() const {
    return text != nullptr ? std::string_view(text->code) : std::string_view();
  }
};

}  // namespace retrysim
