#include "sim/engine/random.hpp"

#include <pcg_random.hpp>

namespace retrysim {

double RandomKey::uniform(Purpose purpose, std::uint64_t index) const {
  // PCG streams with related seeds are correlated, so the key is hashed first. The multiplier
  // differs from that of `combine` to keep draws apart from child keys.
  const std::uint64_t place = (index << 8U | static_cast<std::uint64_t>(purpose)) + 1;
  pcg64_oneseq_once_insecure stream(scramble(bits_ + place * 0xd1b54a32d192ed03U));
  return static_cast<double>(static_cast<std::int64_t>(stream() >> 11U | 1U)) * 0x1p-53;
}

}  // namespace retrysim
