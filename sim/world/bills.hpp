#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "sim/world/counts.hpp"

namespace retrysim {

/// What each request of one workflow cost. A bill is wasted unless its answer completed a call,
/// and so did that of every request above it.
class Bills {
 public:
  using Id = std::uint32_t;
  static constexpr Id none = std::numeric_limits<Id>::max();

  /// A downstream request is booked to the accounts of its `parent`.
  Id open(std::size_t dependency, const std::vector<std::size_t>& accounts, Id parent) {
    bills_.push_back({.accounts = parent == none ? &accounts : bills_[parent].accounts,
                      .dependency = static_cast<std::uint32_t>(dependency),
                      .parent = parent});
    return static_cast<Id>(bills_.size() - 1);
  }
  void charge(Id bill, Money amount) {
    bills_[bill].amount = saturating_add(bills_[bill].amount, amount);
    total_ += amount;
  }
  /// The answer to `bill` is the one that `original` paid for.
  void replay(Id bill, Id original) { bills_[bill].replays = original; }
  void mark_useful(Id bill) {
    bills_[bill].useful = true;
    if (bills_[bill].replays != none) bills_[bills_[bill].replays].useful = true;
  }

  [[nodiscard]] Money amount(Id bill) const { return bills_[bill].amount; }
  [[nodiscard]] Wide total() const { return total_; }

  /// Adds the bills to `counts`, and forgets them.
  void settle(Counts& counts);

 private:
  struct Bill {
    const std::vector<std::size_t>* accounts;
    std::uint32_t dependency;
    Id parent;
    Id replays = none;
    bool useful = false;
    Money amount = 0;
  };

  std::vector<Bill> bills_;
  Wide total_ = 0;
};

}  // namespace retrysim
