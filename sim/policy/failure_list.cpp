#include "sim/policy/failure_list.hpp"

#include <algorithm>

namespace retrysim {

void FailureSet::add_any() {
  for (unsigned status = 400; status <= highest_status; ++status) statuses.set(status);
  for (const Ending ending : {Ending::timeout, Ending::reset, Ending::refused}) add(ending);
}

bool FailureSet::contains(const Result& failure) const {
  if (failure.ending != Ending::response) return endings[static_cast<std::size_t>(failure.ending)];
  return statuses[failure.status] ||
         (failure.has_retry_after() && statuses_with_retry_after[failure.status]) ||
         (!codes.empty() && std::find(codes.begin(), codes.end(), failure.code()) != codes.end());
}

FailureList FailureList::transient() {
  FailureList list;
  for (const Ending ending : {Ending::timeout, Ending::reset, Ending::refused}) {
    list.included.add(ending);
  }
  for (const unsigned status : {408U, 429U, 500U, 502U, 503U, 504U, 529U}) {
    list.included.statuses.set(status);
  }
  return list;
}

}  // namespace retrysim
