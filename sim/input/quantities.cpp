#include "sim/input/quantities.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace retrysim {
namespace {

struct UnitName {
  std::string_view name;
  Nanos length;
};

constexpr auto unit_names = std::to_array<UnitName>({
    {"ns", 1},           {"us", microsecond}, {"µs", microsecond}, {"μs", microsecond},
    {"ms", millisecond}, {"s", second},       {"sec", second},     {"second", second},
    {"seconds", second}, {"m", minute},       {"min", minute},     {"minute", minute},
    {"minutes", minute}, {"h", hour},         {"hour", hour},      {"hours", hour},
    {"d", day},          {"day", day},        {"days", day},
});

/// A decimal number in 10^-15, which keeps even a day's fraction exact to the nanosecond.
constexpr Wide decimal_one = 1'000'000'000'000'000;

void skip_spaces(std::string_view& text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    if (!text.starts_with("\xC2\xA0")) return;
    text.remove_prefix(2);
  }
}

std::optional<Wide> take_decimal(std::string_view& text) {
  skip_spaces(text);
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  if (digits.empty() || digits == "." || digits.find('.') != digits.rfind('.')) return std::nullopt;
  text.remove_prefix(digits.size());
  skip_spaces(text);
  const std::size_t point = std::min(digits.find('.'), digits.size());
  Wide whole = 0;
  for (const char digit : digits.substr(0, point)) {
    whole = std::min<Wide>(whole * 10 + (digit - '0'), never);
  }
  Wide value = whole * decimal_one;
  Wide place = decimal_one;
  for (const char digit : digits.substr(std::min(point + 1, digits.size()))) {
    value += (place /= 10) * (digit - '0');
  }
  return value;
}

std::optional<Nanos> take_unit(std::string_view& text) {
  const std::string_view name =
      text.substr(0, std::min(text.find_first_of("0123456789. \t"), text.find("\xC2\xA0")));
  const auto* unit = std::find_if(unit_names.begin(), unit_names.end(),
                                  [&](const UnitName& known) { return known.name == name; });
  if (unit == unit_names.end()) return std::nullopt;
  text.remove_prefix(name.size());
  skip_spaces(text);
  return unit->length;
}

}  // namespace

std::optional<Nanos> parse_duration(std::string_view text) {
  Nanos total = 0;
  Nanos previous_unit = never;
  do {
    const auto amount = take_decimal(text);
    if (amount == 0 && text.empty() && previous_unit == never) return 0;
    const auto unit = take_unit(text);
    if (!amount || !unit || *unit >= previous_unit) return std::nullopt;
    previous_unit = *unit;
    const Wide fraction = (*amount % decimal_one * *unit + decimal_one / 2) / decimal_one;
    total = saturate(total + *amount / decimal_one * *unit + fraction);
  } while (!text.empty());
  return total;
}

std::optional<Rate> parse_rate(std::string_view text) {
  const auto count = take_decimal(text);
  if (!count || *count > decimal_one * million * million || !text.starts_with('/')) {
    return std::nullopt;
  }
  text.remove_prefix(1);
  skip_spaces(text);
  const auto period = parse_duration(
      text.find_first_of("0123456789.") == 0 ? std::string(text) : "1" + std::string(text));
  const auto millionths = static_cast<std::int64_t>(*count / (decimal_one / million));
  if (!period || *period == 0 || *period > 3650 * day || (millionths == 0 && *count != 0)) {
    return std::nullopt;
  }
  return Rate{millionths, *period};
}

std::string exact_duration(Nanos duration) {
  if (duration == 0) return "0s";
  for (const UnitName unit : {UnitName{"d", day}, {"h", hour}, {"m", minute}}) {
    if (duration % unit.length == 0 && duration > minute) {
      return fmt::format("{}{}", duration / unit.length, unit.name);
    }
  }
  const bool in_seconds = duration >= second;
  const Nanos unit = in_seconds ? second : millisecond;
  std::string text = fmt::format("{}.{:0{}}", duration / unit, duration % unit, in_seconds ? 9 : 6);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + (in_seconds ? "s" : "ms");
}

}  // namespace retrysim
