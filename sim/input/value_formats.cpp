#include "sim/input/value_formats.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "sim/input/quantities.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::formats {
namespace {

constexpr unsigned number_type = type_bit(Json::Type::number);
constexpr unsigned string_type = type_bit(Json::Type::string);

Shape fixed_shape(unsigned types, std::string expected, std::string schema) {
  return {types, std::move(expected),
          [schema = std::move(schema)](bool /*partial*/) { return parse_json(schema, "schema"); }};
}

/// `parse` returns nothing for a value that it does not accept.
template <class T, class Parse>
Format<T> scalar(const Shape& shape, const T& harmless, Parse parse) {
  return {shape, [=](const Json& json, Reading& reading) {
            const std::optional<T> value = parse(json);
            if (!value) shape.reject(json, reading);
            return value.value_or(harmless);
          }};
}

Shape range_shape(bool whole, double min, double max) {
  return fixed_shape(number_type,
                     fmt::format("a {}number from {} to {}", whole ? "whole " : "", min, max),
                     fmt::format(R"({{"type": "{}", "minimum": {}, "maximum": {}}})",
                                 whole ? "integer" : "number", min, max));
}

}  // namespace

Format<bool> boolean() {
  return {fixed_shape(type_bit(Json::Type::boolean), "true or false", R"({"type": "boolean"})"),
          [](const Json& json, Reading&) { return json.number != 0; }};
}

Format<std::string> text() {
  return {fixed_shape(string_type, "text in quotes", R"({"type": "string"})"),
          [](const Json& json, Reading&) { return json.text; }};
}

Format<std::string> name() {
  return scalar<std::string>(fixed_shape(string_type, "a name in quotes, of 1 to 500 bytes",
                                         R"({"type": "string", "minLength": 1})"),
                             "?", [](const Json& json) {
                               return json.text.empty() || json.text.size() > 500
                                          ? std::nullopt
                                          : std::optional(json.text);
                             });
}

Format<std::string> any_value() {
  return {fixed_shape(~0U, "any value", "{}"),
          [](const Json& json, Reading&) { return canonical_json(json); }};
}

Format<double> number(double min, double max) {
  const Shape shape = range_shape(false, min, max);
  return {shape, [=](const Json& json, Reading& reading) {
            if (json.number >= min && json.number <= max) return json.number;
            const bool is_percentage = max == 1 && json.number > 1 && json.number <= 100;
            shape.reject(json, reading,
                         is_percentage
                             ? fmt::format("; for {}%, write {}", json.text, json.number / 100)
                             : "");
            return min;
          }};
}

Format<std::uint32_t> count(std::uint32_t min, std::uint32_t max) {
  return scalar(range_shape(true, min, max), min, [=](const Json& json) {
    const bool valid =
        json.number >= min && json.number <= max && json.number == std::floor(json.number);
    return valid ? std::optional(static_cast<std::uint32_t>(json.number)) : std::nullopt;
  });
}

Format<std::uint64_t> seed() {
  const Shape shape = fixed_shape(number_type, "a whole number from 0 to 2^64 - 1, in digits",
                                  R"({"type": "integer", "minimum": 0})");
  return scalar<std::uint64_t>(shape, 1, [](const Json& json) {
    std::uint64_t value = 0;  // from the text, since a double would round it
    const char* const end = json.text.data() + json.text.size();
    const auto [stop, error] = std::from_chars(json.text.data(), end, value);
    return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
  });
}

Format<std::int64_t> millionths(double min, double max) {
  const auto has_six_decimals = [](double& value, const Json& json, Reading& reading) {
    if (std::round(value * 1e6) / 1e6 != value) {
      reading.fail(json, fmt::format("{} may have at most six decimals", in_quotes(json.key)));
    }
  };
  return convert(checked(number(min, max), has_six_decimals),
                 [](double value) -> std::int64_t { return std::llround(value * 1e6); });
}

Format<Money> money() {
  return convert(number(0, 1e6),
                 [](double value) -> Money { return std::llround(value * money_per_unit); });
}

Format<Nanos> duration() {
  const Shape shape = fixed_shape(
      string_type | number_type, R"(a duration such as "250ms", "1.5s" or "1h30m")",
      R"({"anyOf": [{"type": "string", "pattern": "^\\s*(0+|([0-9]*\\.?[0-9]*\\s*[a-zµμ]+\\s*)+)\\s*$"}, {"const": 0}]})");
  return {shape, [shape](const Json& json, Reading& reading) -> Nanos {
            if (json.is_number() && json.number == 0) return 0;
            if (const auto value = json.is_string() ? parse_duration(json.text) : std::nullopt) {
              return *value;
            }
            const bool lacks_unit =
                parse_duration(json.text + "s") &&
                json.text.find_first_not_of("0123456789. ") == std::string::npos;
            shape.reject(
                json, reading,
                lacks_unit ? fmt::format(R"(; add a unit: "{0}ms" or "{0}s")", json.text) : "");
            return 1;
          }};
}

Format<Nanos> positive_duration() {
  return checked(duration(), [](Nanos& value, const Json& json, Reading& reading) {
    if (value == 0) {
      reading.fail(json, fmt::format("{} must be longer than 0",
                                     json.key.empty() ? "this" : in_quotes(json.key)));
    }
  });
}

Format<Rate> rate() {
  const Shape shape = fixed_shape(string_type, R"(a rate such as "600/s", "10000/m" or "100/10s")",
                                  R"({"type": "string", "pattern": "^\\s*[0-9.]+\\s*/.+$"})");
  return scalar(shape, Rate{million}, [](const Json& json) { return parse_rate(json.text); });
}

const std::vector<GrpcStatus>& grpc_statuses() {
  static const std::vector<GrpcStatus> statuses{{"OK", 200},
                                                {"CANCELLED", 499},
                                                {"UNKNOWN", 500},
                                                {"INVALID_ARGUMENT", 400},
                                                {"DEADLINE_EXCEEDED", 504},
                                                {"NOT_FOUND", 404},
                                                {"ALREADY_EXISTS", 409},
                                                {"PERMISSION_DENIED", 403},
                                                {"RESOURCE_EXHAUSTED", 429},
                                                {"FAILED_PRECONDITION", 400},
                                                {"ABORTED", 409},
                                                {"OUT_OF_RANGE", 400},
                                                {"UNIMPLEMENTED", 501},
                                                {"INTERNAL", 500},
                                                {"UNAVAILABLE", 503},
                                                {"DATA_LOSS", 500},
                                                {"UNAUTHENTICATED", 401}};
  return statuses;
}

}  // namespace retrysim::formats
