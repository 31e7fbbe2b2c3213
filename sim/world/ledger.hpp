#pragma once

#include <cstdint>
#include <optional>

#include "sim/world/counts.hpp"
#include "sim/world/id_map.hpp"

namespace retrysim {

struct Intent {
  IdempotencyKey last_key = no_key;
  std::uint32_t commits = 0;
  bool acknowledged = false;
};

/// The ground truth about one workflow's writes: what was meant, what committed, and what the
/// caller was told.
class Ledger {
 public:
  /// Returns why this is a duplicate, if it is. `same_key_cause` applies if the key is unchanged.
  std::optional<DuplicateCause> commit(std::uint64_t intent, IdempotencyKey key,
                                       DuplicateCause same_key_cause);
  void call_ended(std::uint64_t intent, bool succeeded);

  [[nodiscard]] std::uint64_t digest() const;

  /// Adds the verdict on each intent to `counts`, and forgets them.
  void settle(Counts& counts);

 private:
  IdMap<Intent> intents_;
};

}  // namespace retrysim
