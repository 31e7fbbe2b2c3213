#pragma once

#include <cstdint>

#include "sim/engine/digest.hpp"
#include "sim/world/id_map.hpp"
#include "sim/world/scenario.hpp"

namespace retrysim {

struct StoredAnswer {
  const Outcome* outcome = nullptr;  // null while nothing is stored
  Nanos expires = 0;
  std::uint32_t bill = 0;
};

struct KeyEntry {
  StoredAnswer stored;
  std::uint64_t payload = 0;
  std::uint32_t in_flight = 0;
  bool overlapped = false;
};

/// The idempotency keys that servers hold for one workflow. A `slot` is a key at one dependency.
class KeyStore {
 public:
  enum class Verdict : std::uint8_t { execute, replay, mismatch, in_flight };
  struct Lookup {
    Verdict verdict;
    StoredAnswer stored{};
  };

  /// After `execute` the key is in flight until `finish`.
  Lookup look_up(std::uint64_t slot, std::uint64_t payload, const Idempotency& rules, Nanos now) {
    KeyEntry& entry = entries_[slot];
    if (now >= entry.stored.expires) entry.stored = {};
    const bool known = entry.stored.outcome != nullptr || entry.in_flight > 0;
    if (known && entry.payload != payload) return {Verdict::mismatch};
    if (entry.stored.outcome != nullptr) return {Verdict::replay, entry.stored};
    if (known && rules.in_flight != Idempotency::InFlight::execute) return {Verdict::in_flight};
    entry.payload = payload;
    entry.overlapped = known;
    ++entry.in_flight;
    return {Verdict::execute};
  }

  /// Whether the key's latest execution began while another was in flight.
  bool has_overlapped(std::uint64_t slot) { return entries_[slot].overlapped; }

  /// Ends a request, which `held` the key if it was told to execute, and stores its answer if it
  /// has one. The first answer stays until it expires, and an error does not take a key that
  /// another request holds.
  void finish(std::uint64_t slot, std::uint64_t payload, bool held, StoredAnswer answer,
              Nanos now) {
    KeyEntry& entry = entries_[slot];
    entry.in_flight -= held ? 1 : 0;
    if (answer.outcome == nullptr || now < entry.stored.expires || (!held && entry.in_flight > 0)) {
      return;
    }
    entry.payload = payload;
    entry.stored = answer;
  }

  /// Of one slot, whatever its name, or else of all. `clock` gives the time.
  [[nodiscard]] std::uint64_t digest(const Digest& clock, std::optional<std::uint64_t> only) const {
    std::uint64_t sum = 0;
    entries_.for_each([&](std::uint64_t slot, const KeyEntry& entry) {
      const bool is_stored = entry.stored.outcome != nullptr && clock.now() < entry.stored.expires;
      if (slot != only.value_or(slot) || (!is_stored && entry.in_flight == 0)) return;
      Digest part = clock.part();
      part.add(only ? 0 : slot, entry.payload, entry.in_flight);
      if (is_stored) {
        const Outcome& answer = *entry.stored.outcome;
        part.add(answer.status, answer.retry_after, hash_text(answer.text.code));
        part.add_future(entry.stored.expires);
      }
      sum += part.bits();
    });
    return sum;
  }

  void clear() { entries_.clear(); }

 private:
  IdMap<KeyEntry> entries_;
};

}  // namespace retrysim
