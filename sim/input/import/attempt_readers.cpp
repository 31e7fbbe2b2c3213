#include "sim/input/import/attempt_readers.hpp"

namespace retrysim::importing {

void RetryGuesser::mark(Attempt& attempt, const std::string& request, Remarks& remarks) {
  attempt.is_retry = failed_.take(request);
  if (attempt.is_retry) {
    remarks.assumed(attempt.where,
                    "a request is a retry if the last one like it, in its page or under its parent "
                    "span, got no response, 408, 429 or 5xx");
  }
  const Observed& seen = attempt.observed;
  if (seen.end != Observed::End::response || seen.status == 408 || seen.status == 429 ||
      seen.status >= 500) {
    failed_.add(request);
  }
}

Fields::Fields(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) slots_[name].value.key = name;
}

void Fields::offer(std::string_view name, Json& value) {
  const auto found = slots_.find(name);
  if (found == slots_.end()) return;
  Slot& slot = found->second;
  slot.value.type = value.type;
  slot.value.number = value.number;
  slot.value.text.swap(value.text);
  if (!std::exchange(slot.given, true)) given_.push_back(&slot);
}

void Fields::locate(const Location& where) {
  for (Slot* slot : given_) slot->value.where = where;
}

void Fields::clear() {
  for (Slot* slot : given_) {
    slot->given = false;
    slot->value.type = Json::Type::null;
    slot->value.text.clear();
  }
  given_.clear();
}

const Json& Fields::first_of(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (!(*this)[name].is_null()) return (*this)[name];
  }
  return (*this)[*names.begin()];
}

}  // namespace retrysim::importing
