// Changes to a policy or a scenario that are given on the command line, as PATH=VALUE.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/analysis/study.hpp"
#include "sim/json/json.hpp"

namespace retrysim {

struct Setting {
  std::string path;   // "policy.backoff.base", "scenario.dependencies.api.faults.0.until"
  std::string value;  // JSON, or text without its quotes; null removes the key

  [[nodiscard]] std::string text() const { return path + "=" + value; }
};

/// Throws InputError; `flag` is for its message.
Setting parse_setting(const std::string& flag, const std::string& text);

/// The study and each of its policies with the settings applied. Throws InputError if a path or a
/// value is wrong.
Study with_settings(Study study, const std::vector<Setting>& settings);

/// The items of "1,2,3"; commas within brackets or quotes do not count.
std::vector<std::string> split_values(const std::string& list);

/// Two numbers, durations or rates.
class ValueRange {
 public:
  /// Nothing unless `text` is LOW..HIGH or LOW..HIGH:COUNT. Throws InputError if its parts are
  /// wrong.
  static std::optional<ValueRange> parse(const std::string& text);

  /// A value with a fraction, to learn whether its key takes whole numbers only.
  [[nodiscard]] std::optional<std::string> fractional_sample() const;

  /// From LOW to HIGH, with no repeats: in equal steps, or in equal ratios if HIGH is ten times LOW
  /// or more. By default six, or up to twelve whole numbers.
  [[nodiscard]] std::vector<std::string> values(bool whole,
                                                std::optional<std::size_t> count = {}) const;

 private:
  enum class Kind : std::uint8_t { number, duration, rate };

  [[nodiscard]] std::string text_of(double value) const;

  Kind kind_ = Kind::number;
  double low_ = 0;
  double high_ = 0;
  std::string period_;  // of a rate, as it was typed
  std::optional<std::size_t> count_;
};

}  // namespace retrysim
