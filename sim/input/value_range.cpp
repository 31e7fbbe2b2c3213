#include <fmt/core.h>

#include <cmath>
#include <cstdlib>

#include "sim/analysis/statistics.hpp"
#include "sim/engine/errors.hpp"
#include "sim/engine/portable_math.hpp"
#include "sim/input/quantities.hpp"
#include "sim/input/settings.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim {
namespace {

std::optional<double> parse_number(const std::string& text) {
  char* stop = nullptr;
  const double value = std::strtod(text.c_str(), &stop);
  return !text.empty() && *stop == 0 && value >= 0 && value < 1e15 ? std::optional(value)
                                                                   : std::nullopt;
}

}  // namespace

std::optional<ValueRange> ValueRange::parse(const std::string& text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string::npos || text.find_first_of("[{\"") == 0) return std::nullopt;
  const std::size_t colon = text.find(':', dots);
  const std::string low = text.substr(0, dots);
  const std::string high =
      text.substr(dots + 2, colon == std::string::npos ? colon : colon - dots - 2);
  ValueRange range;
  if (const auto a = parse_number(low), b = parse_number(high); a && b) {
    range.low_ = *a;
    range.high_ = *b;
  } else if (const auto shortest = parse_duration(low), longest = parse_duration(high);
             shortest && longest) {
    range.kind_ = Kind::duration;
    range.low_ = static_cast<double>(*shortest);
    range.high_ = static_cast<double>(*longest);
  } else if (const auto slowest = parse_rate(low), fastest = parse_rate(high); slowest && fastest) {
    range.kind_ = Kind::rate;
    range.period_ = low.substr(low.find('/'));
    range.low_ = static_cast<double>(slowest->millionths) / million;
    range.high_ = static_cast<double>(fastest->millionths) / million *
                  (static_cast<double>(slowest->period) / static_cast<double>(fastest->period));
  }
  const double count =
      colon == std::string::npos ? 2 : parse_number(text.substr(colon + 1)).value_or(0);
  if (range.low_ >= range.high_ || count < 2 || count > 10'000 || count != std::floor(count)) {
    throw InputError("retrysim: " + in_quotes(text) +
                     " is not a range; write LOW..HIGH or LOW..HIGH:COUNT, with two numbers, "
                     "durations or rates, as in 50ms..2s:8");
  }
  if (colon != std::string::npos) range.count_ = static_cast<std::size_t>(count);
  return range;
}

std::optional<std::string> ValueRange::fractional_sample() const {
  if (kind_ != Kind::number || low_ != std::floor(low_) || high_ != std::floor(high_)) {
    return std::nullopt;
  }
  return text_of(low_ + 0.5);
}

std::string ValueRange::text_of(double value) const {
  if (kind_ == Kind::duration) return exact_duration(to_nanos(value));
  std::string text = fmt::format("{:.6f}", value);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text + period_;
}

std::vector<std::string> ValueRange::values(bool whole, std::optional<std::size_t> count) const {
  const bool each_whole_number =
      whole && high_ - low_ < static_cast<double>(count.value_or(count_.value_or(12)));
  const std::size_t steps = each_whole_number ? static_cast<std::size_t>(high_ - low_)
                                              : count.value_or(count_.value_or(6)) - 1;
  const bool geometric = !each_whole_number && low_ > 0 && high_ >= 10 * low_;
  const auto at = [&](std::size_t step) {
    const double share = static_cast<double>(step) / static_cast<double>(steps);
    return geometric ? low_ * portable::exp(share * portable::log(high_ / low_))
                     : low_ + share * (high_ - low_);
  };
  std::vector<std::string> texts{text_of(low_)};
  for (std::size_t step = 1; step <= steps; ++step) {
    // As few digits as keep it within a tenth of a step of its place.
    double value = 0;
    for (int digits = 2; digits < 16 && (digits == 2 || std::abs(value - at(step)) >
                                                            (at(step) - at(step - 1)) / 10);
         ++digits) {
      value = rounded(at(step), digits);
    }
    const std::string text = text_of(step == steps ? high_ : whole ? std::round(value) : value);
    if (text != texts.back()) texts.push_back(text);
  }
  return texts;
}

}  // namespace retrysim
