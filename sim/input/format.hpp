// A file format is described once, with these parts. The reader, the JSON Schema and the defaults
// that `show` prints all come from that description.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/json/json.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim {

struct Policy;

/// The state of reading one document.
struct Reading {
  Mistakes& mistakes;
  std::vector<std::string> dependencies{};
  /// By their JSON, so that calls with the same policy share its breakers and budgets.
  std::map<std::string, std::shared_ptr<const Policy>> policies{};

  void fail(const Json& at, std::string message) const {
    mistakes.add(at.where, std::move(message));
  }
  void fail_at_key(const Json& at, std::string message) const {
    mistakes.add(at.key_where.origin ? at.key_where : at.where, std::move(message));
  }
};

constexpr unsigned type_bit(Json::Type type) { return 1U << static_cast<unsigned>(type); }

/// What a value looks like, whatever C++ type it becomes.
struct Shape {
  unsigned types = 0;
  std::string expected;  // completes "... must be"
  /// A `partial` schema is for overrides beside `extends`: any key may be missing or null.
  std::function<Json(bool partial)> schema;
  std::function<void(Json&)> add_defaults{};
  std::vector<std::string> choices{};  // if set, the only strings that it takes

  [[nodiscard]] bool accepts(const Json& json) const;
  /// Reports that `json` is not what is expected; `fix` follows the message.
  void reject(const Json& json, const Reading& reading, const std::string& fix = "") const;
};

/// After a mistake, `read` returns any harmless value.
template <class T>
struct Format {
  Shape shape;
  std::function<T(const Json&, Reading&)> parse;

  T read(const Json& json, Reading& reading) const {
    if (shape.accepts(json)) return parse(json, reading);
    shape.reject(json, reading);
    return T{};
  }
};

Shape list_shape(const Shape& item, std::size_t min_size, std::size_t max_size);
Shape map_shape(const Shape& value);
Shape choice_shape(const std::vector<std::string>& names);
Shape either_shape(const Shape& first, const Shape& other);
/// Refers to `$defs/NAME` in the schema, which lets a format contain itself.
Shape reference_shape(const std::string& name, unsigned types, std::string expected);

template <class From, class Convert>
auto convert(Format<From> format, Convert function) {
  using To = decltype(function(std::declval<From>()));
  return Format<To>{format.shape, [parse = std::move(format.parse), function](const Json& json,
                                                                              Reading& reading) {
                      return function(parse(json, reading));
                    }};
}

/// `rule` runs only on values that were read without a mistake.
template <class T>
Format<T> checked(Format<T> format,
                  std::type_identity_t<std::function<void(T&, const Json&, Reading&)>> rule) {
  return {format.shape, [parse = std::move(format.parse), rule = std::move(rule)](
                            const Json& json, Reading& reading) {
            const std::size_t before = reading.mistakes.size();
            T value = parse(json, reading);
            if (reading.mistakes.size() == before) rule(value, json, reading);
            return value;
          }};
}

/// The first that accepts the JSON type reads the value.
template <class T>
Format<T> either(Format<T> first, Format<T> other) {
  return {either_shape(first.shape, other.shape),
          [first, other](const Json& json, Reading& reading) {
            return (first.shape.accepts(json) ? first : other).parse(json, reading);
          }};
}

template <class T>
Format<std::vector<T>> list(Format<T> item, std::size_t min_size = 1,
                            std::size_t max_size = SIZE_MAX) {
  const Shape shape = list_shape(item.shape, min_size, max_size);
  return {shape, [=](const Json& json, Reading& reading) {
            if (json.items.size() < min_size || json.items.size() > max_size) {
              shape.reject(json, reading);
            }
            std::vector<T> values;
            values.reserve(json.items.size());
            for (const Json& element : json.items) values.push_back(item.read(element, reading));
            return values;
          }};
}

/// The name at index i stands for the value i.
template <class T>
Format<T> choice(const std::vector<std::string>& names) {
  return {choice_shape(names), [names](const Json& json, Reading& /*reading*/) {
            return static_cast<T>(std::find(names.begin(), names.end(), json.text) - names.begin());
          }};
}

/// The part of `Object` that does not depend on its type.
struct ObjectRules {
  struct Field {
    std::string name;
    Shape shape;
    std::string meaning;
    std::function<void(void*, const Json&, Reading&)> read;
    bool required = false;
    std::string default_json{};
    std::vector<std::string> needs{};
    std::vector<std::string> excludes{};
    std::vector<std::string> mistaken_names{};
  };

  std::string noun;  // with its article
  std::vector<Field> fields{};
  std::vector<std::string> at_least_one_of{};

  void read(void* object, const Json& json, Reading& reading) const;
  static Shape shape_of(const std::shared_ptr<const ObjectRules>& rules);
};

/// Describes a JSON object key by key. `required` and the like apply to the key before them.
template <class T>
class Object {
 public:
  explicit Object(std::string noun) : rules_{std::move(noun)} {}

  /// `store` is a pointer to a member, or a function of the object and the value.
  template <class Value, class Store>
  Object& key(std::string name, Format<Value> format, Store store, std::string meaning) {
    Shape shape = format.shape;
    rules_.fields.push_back(
        {std::move(name), std::move(shape), std::move(meaning),
         [format = std::move(format), store](void* object, const Json& json, Reading& reading) {
           if constexpr (std::is_member_object_pointer_v<Store>) {
             static_cast<T*>(object)->*store = format.read(json, reading);
           } else {
             store(*static_cast<T*>(object), format.read(json, reading));
           }
         }});
    return *this;
  }

  Object& required() { return set(&Field::required, true); }
  Object& by_default(std::string json) { return set(&Field::default_json, std::move(json)); }
  Object& needs(std::vector<std::string> keys) { return set(&Field::needs, std::move(keys)); }
  Object& excludes(std::vector<std::string> keys) { return set(&Field::excludes, std::move(keys)); }
  /// What other tools call it, for "did you mean".
  Object& mistaken_for(std::vector<std::string> keys) {
    return set(&Field::mistaken_names, std::move(keys));
  }

  Object& at_least_one_of(std::vector<std::string> keys) {
    rules_.at_least_one_of = std::move(keys);
    return *this;
  }

  Format<T> format() {
    auto rules = std::make_shared<const ObjectRules>(std::move(rules_));
    return {ObjectRules::shape_of(rules), [rules](const Json& json, Reading& reading) {
              T object{};
              rules->read(&object, json, reading);
              return object;
            }};
  }

 private:
  using Field = ObjectRules::Field;

  template <class Value>
  Object& set(Value Field::* member, Value value) {
    rules_.fields.back().*member = std::move(value);
    return *this;
  }

  ObjectRules rules_;
};

/// For a key that is checked but not kept.
constexpr auto discard = [](auto& /*object*/, const auto& /*value*/) {};

}  // namespace retrysim
