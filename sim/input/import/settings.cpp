#include "sim/input/import/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/input/import/text.hpp"
#include "sim/input/quantities.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {

const Json& member(const Json& object, std::string_view name) {
  static const Json missing;
  if (!object.is_object()) return missing;
  const std::string wanted = folded(name);
  for (const Json& item : object.items) {
    if (folded(item.key) == wanted) return item;
  }
  return missing;
}

const std::vector<Json>& items_of(const Json& list) {
  if (!list.is_array() && !list.is_null()) reject(list, "a list");
  return list.items;
}

void reject(const Json& value, const std::string& expected) {
  throw_mistake(value.where,
                fmt::format("{} must be {}{}", value.key.empty() ? "this" : in_quotes(value.key),
                            expected, value.text.empty() ? "" : ", not " + in_quotes(value.text)));
}

std::string text_of(const Json& value) {
  if (value.is_array() || value.is_object()) reject(value, "text");
  if (value.type == Json::Type::boolean) return value.number != 0 ? "true" : "false";
  return std::string(trimmed(value.text));
}

double number_of(const Json& value, double min, double max) {
  const auto number = parse_number(value.text);
  if (!number || *number < min || *number > max) {
    reject(value, fmt::format("a number from {} to {}", min, max));
  }
  return *number;
}

std::uint32_t count_of(const Json& value, std::uint32_t min, std::uint32_t max) {
  const auto number = parse_number(value.text);
  if (!number || *number < min || *number > max || *number != std::floor(*number)) {
    reject(value, fmt::format("a whole number from {} to {}", min, max));
  }
  return static_cast<std::uint32_t>(*number);
}

bool flag_of(const Json& value) {
  const std::string word = lower_case(text_of(value));
  if (word == "true" || word == "yes" || word == "on") return true;
  if (!word.empty() && word != "false" && word != "no" && word != "off") {
    reject(value, "true or false");
  }
  return false;
}

Nanos duration_of(const Json& value) {
  const auto duration = parse_duration(trimmed(value.text));
  if (!duration || *duration == never) reject(value, R"(a duration with a unit, such as "0.25s")");
  return *duration;
}

Nanos proto_duration_of(const Json& value, Remarks& remarks) {
  if (value.is_object()) {
    Settings parts(value, remarks);
    const auto part = [&](const char* name) {
      return parts[name].is_null() ? Nanos{0} : count_of(parts[name]);
    };
    const Nanos duration = part("seconds") * second + part("nanos");
    parts.report_rest();
    return duration;
  }
  const Nanos duration = duration_of(value);
  const std::string text = text_of(value);
  if (!text.ends_with('s') || !parse_number(text.substr(0, text.size() - 1))) {
    remarks.assumed(value.where,
                    fmt::format(R"({} stands for "{}s"; the real parser takes only seconds)",
                                in_quotes(text), to_milliseconds(duration) / 1000));
  }
  return duration;
}

Json duration_json(Nanos duration) { return exact_duration(duration); }

Json decimal_json(double value) { return Json::from_number(std::round(value * 1e6) / 1e6); }

Settings::Settings(const Json& block, Remarks& remarks) : block_(block), remarks_(remarks) {
  if (!block.is_object() && !block.is_null()) reject(block, "a block of settings");
}

const Json& Settings::operator[](std::string_view name) {
  return **read_.insert(&member(block_, name)).first;
}

const Json& Settings::required(std::string_view name) {
  const Json& value = (*this)[name];
  if (value.is_null()) {
    throw_mistake(block_.where, fmt::format("{} is not valid without {}; add it",
                                            block_.key.empty() ? "this" : in_quotes(block_.key),
                                            in_quotes(name)));
  }
  return value;
}

void Settings::report_rest(std::initializer_list<std::string_view> harmless) {
  for (const std::string_view name : harmless) (*this)[name];
  for (const Json& item : block_.items) {
    if (read_.contains(&item) || item.is_null() || item.key == "@type") continue;
    remarks_.not_simulated(
        item.key_where,
        in_quotes(item.key) + (block_.key.empty() ? "" : " in " + in_quotes(block_.key)));
  }
}

}  // namespace retrysim::importing
