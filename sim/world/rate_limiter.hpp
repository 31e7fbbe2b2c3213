#pragma once

#include <optional>

#include "sim/world/scenario.hpp"

namespace retrysim {

/// A request bucket and a token bucket that start full and refill continuously, without rounding.
class RateLimiter {
 public:
  explicit RateLimiter(const RateLimit& limit)
      : requests_(limit.requests, limit.burst.requests),
        tokens_(limit.tokens, limit.burst.tokens) {}

  void reset();

  /// Takes the request and returns 0; or takes nothing and returns how long it is until the
  /// request fits, `never` if it cannot.
  Nanos take(Nanos now, std::int64_t tokens);

 private:
  /// Levels are in millionths × the rate's period, so each nanosecond adds a whole number.
  struct Bucket {
    Bucket(const std::optional<Rate>& limit, std::uint32_t burst);
    void refill(Nanos elapsed);
    [[nodiscard]] Nanos time_until_fits(std::int64_t amount) const;

    Wide unit = 0;  // 0 if there is no limit
    Wide refill_per_nano = 0;
    Wide size = 0;
    Wide used = 0;
  };

  Bucket requests_;
  Bucket tokens_;
  Nanos refilled_at_ = 0;
};

}  // namespace retrysim
