#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace retrysim {

/// A file, a built-in or a command-line argument.
struct Origin {
  std::string name;
  std::string folder{};  // that relative paths start from
  bool built_in = false;
};

struct Location {
  std::shared_ptr<const Origin> origin;
  std::uint32_t line = 0;  // from 1; 0 if unknown
  std::uint32_t column = 0;

  /// "file:line:column", as far as it is known.
  [[nodiscard]] std::string text() const;
};

/// A JSON value that remembers where it was written, even after `extends` has merged it into
/// another file. It also keeps nlohmann's large header out of the readers.
struct Json {
  enum class Type : std::uint8_t { null, boolean, number, string, array, object };

  Type type = Type::null;
  double number = 0;        // 1 or 0 for a boolean
  std::string text;         // a string, or a number as it was written
  std::vector<Json> items;  // of an array or an object, in order
  std::string key;          // its name within an object
  Location where;
  Location key_where;

  Json() = default;
  // NOLINTBEGIN(google-explicit-constructor): literals should read as JSON does.
  Json(std::string value) : type(Type::string), text(std::move(value)) {}
  Json(const char* value) : Json(std::string(value)) {}
  // NOLINTEND(google-explicit-constructor)
  static Json from_number(double value);
  /// Null if there is no value.
  static Json from_optional(std::optional<double> value) {
    return value ? from_number(*value) : Json();
  }
  /// Exact, even above 2^53.
  static Json from_integer(std::uint64_t value);
  static Json from_bool(bool value);
  static Json from_strings(const std::vector<std::string>& texts);
  static Json array(std::vector<Json> items = {});
  static Json object(std::initializer_list<std::pair<std::string_view, Json>> members = {});

  [[nodiscard]] bool is_null() const { return type == Type::null; }
  [[nodiscard]] bool is_number() const { return type == Type::number; }
  [[nodiscard]] bool is_string() const { return type == Type::string; }
  [[nodiscard]] bool is_array() const { return type == Type::array; }
  [[nodiscard]] bool is_object() const { return type == Type::object; }

  /// Null unless this is an object with that member.
  [[nodiscard]] const Json* find(std::string_view name) const;
  [[nodiscard]] Json* find(std::string_view name);
  [[nodiscard]] bool has(std::string_view name) const { return find(name) != nullptr; }
  /// A null value if there is no such member.
  [[nodiscard]] const Json& operator[](std::string_view name) const;

  /// Replaces the member of that name, or adds it at the end.
  Json& set(std::string_view name, Json value);
  void erase(std::string_view name);
  /// Takes another value, but keeps its own name.
  void assign(Json value);
  /// Gives this value, and all within it, one location.
  void locate(const Location& location);
  /// The number of values, including this one.
  [[nodiscard]] std::size_t size() const;
};

}  // namespace retrysim
