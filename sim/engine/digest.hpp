#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "sim/engine/event_queue.hpp"
#include "sim/engine/random.hpp"

namespace retrysim {

/// A hash of state in which times count from now, so that two runs that will go on alike have the
/// same digest even if one is later than the other.
class Digest {
 public:
  /// Times more than `horizon` ahead are all alike.
  Digest(Nanos now, Nanos horizon) : now_(now), horizon_(horizon) {}

  template <class... Values>
  void add(Values... values) {
    ((bits_ = combine(bits_, as_bits(values))), ...);
  }
  void add_future(Nanos time) {
    add(time <= now_ ? 0 : time == never ? never : std::min(time - now_, horizon_));
  }
  void add_timer(const Event& event) {
    add(event.is_scheduled());
    add_future(event.is_scheduled() ? event.time() : 0);
  }

  /// For one of several things that have no order. Their `bits()` can be summed.
  [[nodiscard]] Digest part() const { return {now_, horizon_}; }
  [[nodiscard]] Nanos now() const { return now_; }
  [[nodiscard]] std::uint64_t bits() const { return scramble(bits_); }

 private:
  template <class Value>
  static std::uint64_t as_bits(Value value) {
    if constexpr (std::is_pointer_v<Value> || std::is_floating_point_v<Value>) {
      return std::bit_cast<std::uint64_t>(value);
    } else {
      return static_cast<std::uint64_t>(value);
    }
  }

  Nanos now_;
  Nanos horizon_;
  std::uint64_t bits_ = 1;
};

}  // namespace retrysim
