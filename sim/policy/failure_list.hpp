#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "sim/policy/result.hpp"

namespace retrysim {

constexpr unsigned highest_status = 599;

struct FailureSet {
  std::bitset<highest_status + 1> statuses;
  std::bitset<highest_status + 1> statuses_with_retry_after;
  std::bitset<ending_names.size()> endings;
  std::vector<std::string> codes;

  void add(Ending ending) { endings.set(static_cast<std::size_t>(ending)); }
  /// Every failure but the client's own rejections.
  void add_any();
  [[nodiscard]] bool contains(const Result& failure) const;
};

/// Selects failures. An exclusion always wins.
struct FailureList {
  FailureSet included;
  FailureSet excluded;

  /// Lost connections, 408, 429, 500, 502, 503, 504 and 529.
  static FailureList transient();

  [[nodiscard]] bool matches(const Result& failure) const {
    return included.contains(failure) && !excluded.contains(failure);
  }
};

/// A value that replaces a setting after certain failures.
template <class Value>
struct ByFailure {
  FailureList on;
  Value value{};
};

/// The value of the first case that matches.
template <class Value>
Value choose(const std::vector<ByFailure<Value>>& cases, const Result& failure, Value otherwise) {
  for (const auto& item : cases) {
    if (item.on.matches(failure)) return item.value;
  }
  return otherwise;
}

}  // namespace retrysim
