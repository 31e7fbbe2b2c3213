#include "sim/json/json.hpp"

#include <fmt/core.h>

namespace retrysim {

std::string Location::text() const {
  const std::string name = origin ? origin->name : "input";
  return line == 0 ? name : fmt::format("{}:{}:{}", name, line, column);
}

Json Json::from_number(double value) {
  Json json;
  json.type = Type::number;
  json.number = value;
  json.text = fmt::format("{}", value);
  return json;
}

Json Json::from_integer(std::uint64_t value) {
  Json json = from_number(static_cast<double>(value));
  json.text = std::to_string(value);
  return json;
}

Json Json::from_bool(bool value) {
  Json json;
  json.type = Type::boolean;
  json.number = value ? 1 : 0;
  return json;
}

Json Json::from_strings(const std::vector<std::string>& texts) {
  return array({texts.begin(), texts.end()});
}

Json Json::array(std::vector<Json> items) {
  Json json;
  json.type = Type::array;
  json.items = std::move(items);
  return json;
}

Json Json::object(std::initializer_list<std::pair<std::string_view, Json>> members) {
  Json json;
  json.type = Type::object;
  for (const auto& [name, value] : members) json.set(name, value);
  return json;
}

const Json* Json::find(std::string_view name) const {
  if (!is_object()) return nullptr;
  for (const Json& item : items) {
    if (item.key == name) return &item;
  }
  return nullptr;
}

Json* Json::find(std::string_view name) {
  return const_cast<Json*>(std::as_const(*this).find(name));
}

const Json& Json::operator[](std::string_view name) const {
  static const Json missing;
  const Json* member = find(name);
  return member != nullptr ? *member : missing;
}

Json& Json::set(std::string_view name, Json value) {
  value.key = name;
  if (Json* member = find(name)) return *member = std::move(value);
  return items.emplace_back(std::move(value));
}

void Json::erase(std::string_view name) {
  if (const Json* member = find(name)) items.erase(items.begin() + (member - items.data()));
}

void Json::assign(Json value) {
  value.key = key;
  value.key_where = key_where;
  *this = std::move(value);
}

void Json::locate(const Location& location) {
  where = key_where = location;
  for (Json& item : items) item.locate(location);
}

std::size_t Json::size() const {
  std::size_t total = 1;
  for (const Json& item : items) total += item.size();
  return total;
}

}  // namespace retrysim
