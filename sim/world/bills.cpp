#include "sim/world/bills.hpp"

namespace retrysim {

void Bills::settle(Counts& counts) {
  for (Bill& bill : bills_) {
    // Parents come first, so theirs is already final.
    bill.useful = bill.useful && (bill.parent == none || bills_[bill.parent].useful);
    const Money wasted = bill.useful ? 0 : bill.amount;
    const auto book = [&](std::size_t account) {
      counts.of(account, Count::cost) += bill.amount;
      counts.of(account, Count::wasted_cost) += wasted;
    };
    book(0);
    for (const std::size_t account : *bill.accounts) book(account);
    counts.at(bill.dependency, DependencyCount::cost) += bill.amount;
    counts.at(bill.dependency, DependencyCount::wasted_cost) += wasted;
  }
  bills_.clear();
  total_ = 0;
}

}  // namespace retrysim
