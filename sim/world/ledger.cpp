#include "sim/world/ledger.hpp"

#include <utility>

namespace retrysim {

std::optional<DuplicateCause> Ledger::commit(std::uint64_t intent, IdempotencyKey key,
                                             DuplicateCause same_key_cause) {
  Intent& entry = intents_[intent];
  const IdempotencyKey previous_key = std::exchange(entry.last_key, key);
  if (++entry.commits == 1) return std::nullopt;
  if (key == no_key) return DuplicateCause::keyless;
  return key == previous_key ? same_key_cause : DuplicateCause::new_key;
}

[[gnu::flatten, gnu::noinline]] void Ledger::call_ended(std::uint64_t intent, bool succeeded) {
  intents_[intent].acknowledged |= succeeded;
}

std::uint64_t Ledger::digest() const {
  std::uint64_t sum = 0;
  intents_.for_each([&](std::uint64_t id, const Intent& intent) {
    sum += combine(id, std::uint64_t{intent.commits} * 2 + (intent.acknowledged ? 1 : 0));
  });
  return sum;
}

void Ledger::settle(Counts& counts) {
  intents_.for_each([&](std::uint64_t /*id*/, const Intent& intent) {
    ++counts[Count::intents];
    if (intent.commits > 1) ++counts[Count::duplicated_intents];
    if (intent.commits > 0 && !intent.acknowledged) ++counts[Count::unacknowledged_effects];
    if (intent.commits == 0 && intent.acknowledged) ++counts[Count::suppressed_effects];
  });
  intents_.clear();
}

}  // namespace retrysim
