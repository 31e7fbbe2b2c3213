#include "sim/input/import/attempt_readers.hpp"

namespace retrysim::importing {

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
