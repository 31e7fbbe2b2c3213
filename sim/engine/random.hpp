#pragma once

#include <cstdint>
#include <string_view>

namespace retrysim {

/// What a draw is for. The numbers are part of every result, so only append.
enum class Purpose : std::uint8_t {
  arrival,
  client,
  workflow,
  think,
  fault,
  outage,
  latency,
  network_out,
  network_back,
  jitter,
  throttle,
};

/// A one-to-one scramble with Stafford's "mix 13" constants.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9U;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebU;
  return x ^ (x >> 31U);
}

/// The identity of `part` within `whole`.
constexpr std::uint64_t combine(std::uint64_t whole, std::uint64_t part) {
  return scramble(whole + (part + 1) * 0x9e3779b97f4a7c15U);
}

/// The same on every platform, which std::hash is not.
constexpr std::uint64_t hash_text(std::string_view text) {
  std::uint64_t hash = text.size();
  for (const char c : text) hash = combine(hash, static_cast<unsigned char>(c));
  return hash;
}

/// Names a place in a simulation: a seed, a run in it, a call in that. Draws depend on the place
/// alone and not on their order, so one policy's choices never shift what another meets.
class RandomKey {
 public:
  constexpr RandomKey() = default;
  constexpr explicit RandomKey(std::uint64_t seed) : bits_(combine(0, seed)) {}

  [[nodiscard]] constexpr RandomKey child(std::uint64_t part) const {
    RandomKey key;
    key.bits_ = combine(bits_, part);
    return key;
  }

  /// Strictly between 0 and 1.
  [[nodiscard]] double uniform(Purpose purpose, std::uint64_t index = 0) const;

  [[nodiscard]] constexpr std::uint64_t bits() const { return bits_; }

 private:
  std::uint64_t bits_ = 0;
};

}  // namespace retrysim
