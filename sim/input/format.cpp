#include "sim/input/format.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

using Field = ObjectRules::Field;

std::string describe(const Json& json) {
  if (json.is_string()) return in_quotes(json.text);
  if (json.is_object()) return "an object";
  if (json.is_array()) {
    return json.items.empty() ? "an empty list" : fmt::format("a list of {}", json.items.size());
  }
  return compact_json(json).substr(0, 40);
}

bool has_any(const Json& json, const std::vector<std::string>& keys) {
  return std::any_of(keys.begin(), keys.end(),
                     [&](const std::string& key) { return json.has(key); });
}

/// Returns the key that was probably meant, if any.
std::string report_unknown_key(const ObjectRules& rules, const Json& member, Reading& reading) {
  std::vector<std::string> names;
  std::string meant;
  std::string advice;
  for (const Field& field : rules.fields) {
    if (field.name != "$schema") names.push_back(field.name);
    if (std::count(field.mistaken_names.begin(), field.mistaken_names.end(), member.key) != 0) {
      advice = fmt::format("; did you mean {}? {}", in_quotes(field.name), field.meaning);
    }
  }
  if (advice.empty()) advice = suggest(member.key, names);
  reading.fail_at_key(member,
                      fmt::format("{} has no key {}{}", rules.noun, in_quotes(member.key), advice));
  for (const std::string& name : names) {
    if (advice.starts_with("; did you mean " + in_quotes(name))) meant = name;
  }
  return meant;
}

Json object_schema(const ObjectRules& rules, bool partial) {
  Json properties = Json::object();
  Json required = Json::array();
  Json needs = Json::object();
  Json conditions = Json::array();
  for (const Field& field : rules.fields) {
    Json property = field.shape.schema(partial);
    if (partial) {
      property =
          Json::object({{"anyOf", Json::array({property, Json::object({{"type", "null"}})})}});
    }
    property.set("description", field.meaning);
    if (!field.default_json.empty()) {
      property.set("default", parse_json(field.default_json, field.name));
    }
    properties.set(field.name, std::move(property));
    if (field.required) required.items.emplace_back(field.name);
    if (!field.needs.empty()) needs.set(field.name, Json::from_strings(field.needs));
    for (const std::string& other : field.excludes) {
      conditions.items.push_back(Json::object(
          {{"not", Json::object({{"required", Json::from_strings({field.name, other})}})}}));
    }
  }
  Json one_of = Json::array();
  for (const std::string& name : rules.at_least_one_of) {
    one_of.items.push_back(Json::object({{"required", Json::from_strings({name})}}));
  }

  Json schema = Json::object({{"type", "object"},
                              {"properties", properties},
                              {"additionalProperties", Json::from_bool(false)}});
  for (const auto& [keyword, value] : {std::pair{"required", &required},
                                       {"dependentRequired", &needs},
                                       {"allOf", &conditions},
                                       {"anyOf", &one_of}}) {
    if (!partial && !value->items.empty()) schema.set(keyword, *value);
  }
  return schema;
}

/// Also puts the keys in the order of the description.
void add_object_defaults(const ObjectRules& rules, Json& json) {
  std::vector<Json> members;
  for (const Field& field : rules.fields) {
    const bool can_apply = std::all_of(field.needs.begin(), field.needs.end(),
                                       [&](const std::string& key) { return json.has(key); });
    if (!json.has(field.name) && !field.default_json.empty() && can_apply &&
        !has_any(json, field.excludes)) {
      json.set(field.name, parse_json(field.default_json, field.name));
    }
    if (Json* member = json.find(field.name)) {
      if (field.shape.add_defaults) field.shape.add_defaults(*member);
      members.push_back(*member);
    }
  }
  json.items = std::move(members);
}

}  // namespace

bool Shape::accepts(const Json& json) const {
  if (json.is_string() && !choices.empty()) {
    return std::count(choices.begin(), choices.end(), json.text) != 0;
  }
  return (types & type_bit(json.type)) != 0;
}

void Shape::reject(const Json& json, const Reading& reading, const std::string& fix) const {
  std::string advice = fix.empty() && json.is_string() ? suggest(json.text, choices, "") : fix;
  const bool quoted_number = !json.text.empty() &&
                             json.text.find_first_not_of("0123456789.") == std::string::npos &&
                             (types & type_bit(Json::Type::number)) != 0;
  const bool quoted_boolean =
      (json.text == "true" || json.text == "false") && (types & type_bit(Json::Type::boolean)) != 0;
  if (advice.empty() && json.is_string() && (quoted_number || quoted_boolean)) {
    advice = "; remove the quotes";
  }
  if (advice.empty() && !json.is_array() && !json.is_null() &&
      types == type_bit(Json::Type::array)) {
    advice = "; put it in [ ]";
  }
  reading.fail(
      json, fmt::format("{} must be {}, not {}{}", json.key.empty() ? "this" : in_quotes(json.key),
                        expected, describe(json), advice));
}

Shape list_shape(const Shape& item, std::size_t min_size, std::size_t max_size) {
  std::string expected = "a list";
  if (min_size == 1) expected = "a list of one or more items";
  if (max_size != SIZE_MAX) {
    expected = min_size == max_size ? fmt::format("a list of {}", min_size)
                                    : fmt::format("a list of {} to {} items", min_size, max_size);
  }
  return {type_bit(Json::Type::array), expected, [=](bool /*partial*/) {
            Json schema =
                Json::object({{"type", "array"},
                              {"items", item.schema(false)},
                              {"minItems", Json::from_number(static_cast<double>(min_size))}});
            if (max_size != SIZE_MAX) {
              schema.set("maxItems", Json::from_number(static_cast<double>(max_size)));
            }
            return schema;
          }};
}

Shape map_shape(const Shape& value) {
  return {
      type_bit(Json::Type::object), "an object", [=](bool /*partial*/) {
        return Json::object({{"type", "object"}, {"additionalProperties", value.schema(false)}});
      }};
}

Shape choice_shape(const std::vector<std::string>& names) {
  return {type_bit(Json::Type::string),
          quoted_list(names),
          [=](bool /*partial*/) { return Json::object({{"enum", Json::from_strings(names)}}); },
          {},
          names};
}

Shape either_shape(const Shape& first, const Shape& other) {
  return {first.types | other.types, first.expected + ", or " + other.expected,
          [=](bool partial) {
            return Json::object(
                {{"anyOf", Json::array({first.schema(partial), other.schema(partial)})}});
          },
          [=](Json& json) {
            const Shape& shape = first.accepts(json) ? first : other;
            if (shape.add_defaults) shape.add_defaults(json);
          },
          first.choices.empty() ? other.choices : first.choices};
}

Shape reference_shape(const std::string& name, unsigned types, std::string expected) {
  return {types, std::move(expected),
          [=](bool /*partial*/) { return Json::object({{"$ref", "#/$defs/" + name}}); }};
}

void ObjectRules::read(void* object, const Json& json, Reading& reading) const {
  std::vector<std::string> misspelt;  // already reported, so not also missing
  for (const Json& member : json.items) {
    if (std::none_of(fields.begin(), fields.end(),
                     [&](const Field& field) { return field.name == member.key; })) {
      misspelt.push_back(report_unknown_key(*this, member, reading));
    }
  }
  const auto is_missing = [&](const std::string& name) {
    return !json.has(name) && std::count(misspelt.begin(), misspelt.end(), name) == 0;
  };
  for (const Field& field : fields) {
    if (field.required && is_missing(field.name)) {
      reading.fail(json,
                   fmt::format("{} needs {}: {}", noun, in_quotes(field.name), field.meaning));
    }
    const Json* member = json.find(field.name);
    if (member == nullptr) continue;
    field.read(object, *member, reading);
    for (const std::string& other : field.needs) {
      if (is_missing(other)) {
        reading.fail_at_key(
            *member, fmt::format("{} needs {} beside it", in_quotes(field.name), in_quotes(other)));
      }
    }
    for (const std::string& other : field.excludes) {
      if (json.has(other)) {
        reading.fail_at_key(*member, fmt::format("{} and {} cannot go together; keep one",
                                                 in_quotes(field.name), in_quotes(other)));
      }
    }
  }
  if (!at_least_one_of.empty() &&
      std::all_of(at_least_one_of.begin(), at_least_one_of.end(), is_missing)) {
    reading.fail(json, fmt::format("{} needs {}", noun, quoted_list(at_least_one_of)));
  }
}

Shape ObjectRules::shape_of(const std::shared_ptr<const ObjectRules>& rules) {
  return {type_bit(Json::Type::object), rules->noun + " in { }",
          [rules](bool partial) { return object_schema(*rules, partial); },
          [rules](Json& json) { add_object_defaults(*rules, json); }};
}

}  // namespace retrysim
