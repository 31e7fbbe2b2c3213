// Reading the values of other systems' configs. What is wrong throws InputError at its place.
#pragma once

#include <initializer_list>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "sim/engine/time.hpp"
#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

/// The member of that name in any case and with any "-" or "_"; null if there is none.
const Json& member(const Json& object, std::string_view name);
/// The items of a list, or none for null.
const std::vector<Json>& items_of(const Json& list);

/// `expected` completes "must be ...".
[[noreturn]] void reject(const Json& value, const std::string& expected);
std::string text_of(const Json& value);
/// Numbers may be quoted, as the JSON form of protocol buffers allows.
double number_of(const Json& value, double min, double max);
std::uint32_t count_of(const Json& value, std::uint32_t min = 0, std::uint32_t max = UINT32_MAX);
/// False for null.
bool flag_of(const Json& value);
/// With a unit, as "250ms" and "1m30s" are.
Nanos duration_of(const Json& value);
/// A protocol buffer's duration: "0.25s", or {"seconds", "nanos"}.
Nanos proto_duration_of(const Json& value, Remarks& remarks);

Json duration_json(Nanos duration);
/// Rounded to the six decimals that policies and scenarios keep.
Json decimal_json(double value);

/// One block of a config. It remembers what was read, so that no setting is dropped in silence.
class Settings {
 public:
  /// `block` is an object, or null for an absent one.
  Settings(const Json& block, Remarks& remarks);

  /// As `member`.
  const Json& operator[](std::string_view name);
  const Json& required(std::string_view name);
  /// Reports each member that was not read, unless it has no bearing on retries.
  void report_rest(std::initializer_list<std::string_view> harmless = {});

 private:
  const Json& block_;
  Remarks& remarks_;
  std::set<const Json*> read_;
};

}  // namespace retrysim::importing
