#include "sim/report/text_stream.hpp"

#include "sim/engine/portable_math.hpp"

namespace retrysim {

TextStream& TextStream::operator<<(std::uint64_t number) {
  std::array<char, 20> digits{};
  return *this << std::string_view(digits.data(),
                                   std::to_chars(digits.begin(), digits.end(), number).ptr);
}

TextStream& TextStream::operator<<(Decimal number) {
  const auto one =
      static_cast<std::int64_t>(portable::power(10, static_cast<unsigned>(number.decimals)));
  *this << static_cast<std::uint64_t>(number.units / one);
  if (number.units % one == 0) return *this;
  // The leading 1 keeps the fraction's zeros, and then becomes the point.
  std::array<char, 20> digits{};
  const std::string_view fraction(
      digits.data(), std::to_chars(digits.begin(), digits.end(), one + number.units % one).ptr);
  digits[0] = '.';
  return *this << fraction.substr(0, fraction.find_last_not_of('0') + 1);
}

TextStream& TextStream::operator<<(Hex number) {
  std::array<char, 16> digits{};
  for (std::size_t i = 0; i < digits.size(); ++i) {
    digits[i] = "0123456789abcdef"[(number.bits >> (60 - 4 * i)) % 16];
  }
  return *this << std::string_view(digits.data(), digits.size());
}

}  // namespace retrysim
