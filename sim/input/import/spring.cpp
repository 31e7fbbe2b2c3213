#include "sim/input/import/spring.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/input/quantities.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

constexpr std::size_t max_path_bytes = 1000;
constexpr std::size_t max_block_settings = 100;
constexpr std::size_t max_profiles = 20;
constexpr int max_placeholders = 20;

using Properties = std::vector<std::pair<std::string, const Json*>>;

/// Nested, dotted and .properties forms all become dotted paths. A list is one value.
void flatten(const Json& value, const std::string& path, Properties& found) {
  if (!value.is_object() || value.items.empty()) {
    found.emplace_back(path, &value);
    return;
  }
  for (const Json& item : value.items) {
    if (path.size() + item.key.size() > max_path_bytes) {
      throw_mistake(item.key_where, fmt::format("a name may have {} bytes", max_path_bytes));
    }
    flatten(item, path.empty() ? item.key : path + "." + item.key, found);
  }
}

/// Dots within brackets belong to the name: "instances[a.b].retryExceptions[0]" has four parts.
std::vector<std::string> parts_of(const std::string& path) {
  std::vector<std::string> parts(1);
  bool bracketed = false;
  for (const char c : path) {
    bracketed = c == '[' || (bracketed && c != ']');
    if (c == '[' || c == ']' || (c == '.' && !bracketed)) {
      parts.emplace_back();
    } else {
      parts.back() += c;
    }
  }
  std::erase(parts, "");
  return parts;
}

bool is_resilience4j(const std::string& path) {
  return lower_case(path.substr(0, path.find('.'))) == "resilience4j";
}

std::vector<std::string> profiles_of(const Properties& properties) {
  std::vector<std::string> names;
  for (const auto& [path, value] : properties) {
    const std::string name = folded(path);
    if (name != "spring.config.activate.onprofile" && name != "spring.profiles") continue;
    names = split(value->text, ',');
    for (const Json& item : value->items) names.push_back(item.text);
  }
  return names;
}

}  // namespace

SpringFile::SpringFile(const Documents& documents, const std::string& profile) {
  for (std::size_t index = 0; index < documents.size(); ++index) {
    Properties properties;
    flatten(documents[index], "", properties);
    const std::vector<std::string> only_for = profiles_of(properties);
    if (std::any_of(properties.begin(), properties.end(),
                    [](const auto& property) { return is_resilience4j(property.first); })) {
      for (const std::string& name : only_for) {
        if (std::count(profiles.begin(), profiles.end(), name) == 0) profiles.push_back(name);
        if (profiles.size() > max_profiles || name.size() > max_name_bytes) {
          throw_mistake(properties[0].second->key_where,
                        fmt::format("a file may have {} profiles, with names of up to {} bytes",
                                    max_profiles, max_name_bytes));
        }
      }
    }
    if (!only_for.empty() && std::count(only_for.begin(), only_for.end(), profile) == 0) continue;
    for (const auto& [path, value] : properties) {
      properties_[folded(path)] = value;
      if (is_resilience4j(path)) bind(path, *value, index);
    }
  }
}

void SpringFile::bind(const std::string& path, const Json& value, std::size_t document) {
  const std::vector<std::string> parts = parts_of(path);
  if (parts.size() < 3) return;
  Component& component = components[folded(parts[1])];
  const std::string group = folded(parts[2]);
  if (group.ends_with("aspectorder")) component.aspect_order = value;
  const bool is_instance = group == "instances" || group == "backends" || group == "limiters";
  if (parts.size() < 4 || group == "tags") return;
  if (!is_instance && group != "configs") {
    if (folded(parts[1]) != "retry" && folded(parts[1]) != "circuitbreaker" &&
        folded(parts[1]) != "timelimiter") {
      return;
    }
    if (group == "metrics") return;
    throw_mistake(value.key_where, fmt::format(R"(settings belong under "instances" or "configs", )"
                                               "not under {}",
                                               in_quotes(parts[2])));
  }
  Json& block = (is_instance ? component.instances : component.configs)[parts[3]];
  if (block.is_null()) {
    block = Json::object();
    block.key = parts[3];
    block.locate(value.key_where);
  }
  if (parts.size() == 4) return;

  Json setting = value;
  if (parts.size() > 5) {
    // An item of a list. A later document's list replaces an earlier one's.
    const auto [owner, is_new] = list_owners_.try_emplace(
        fmt::format("{}.{}.{}.{}", folded(parts[1]), is_instance, parts[3], folded(parts[4])),
        document);
    const bool continues = !is_new && std::exchange(owner->second, document) == document;
    if (Json* list = block.find(member(block, parts[4]).key); continues && list != nullptr) {
      list->items.push_back(value);
      return;
    }
    setting = Json::array({value});
    setting.where = setting.key_where = value.key_where;
  }
  block.erase(std::string(member(block, parts[4]).key));
  block.set(parts[4], std::move(setting));
  if (block.items.size() > max_block_settings) {
    throw_mistake(value.key_where, fmt::format("a block may have {} settings", max_block_settings));
  }
}

void SpringFile::resolve(Json& value, Remarks& remarks) const {
  for (Json& item : value.items) resolve(item, remarks);
  for (int filled = 0;; ++filled) {
    const std::size_t start = value.text.rfind("${");
    const std::size_t end = value.text.find('}', start);
    if (end == std::string::npos) return;
    const std::string inside = value.text.substr(start + 2, end - start - 2);
    const std::string name = inside.substr(0, inside.find(':'));
    const auto known = properties_.find(folded(name));
    if (filled == max_placeholders || value.text.size() > max_path_bytes ||
        (known == properties_.end() && name == inside)) {
      throw_mistake(value.where, fmt::format("this file gives no value for the placeholder {}; "
                                             "write the value, or a fallback after a colon",
                                             in_quotes(name)));
    }
    const std::string text =
        known != properties_.end() ? text_of(*known->second) : inside.substr(name.size() + 1);
    if (known == properties_.end()) {
      remarks.assumed(value.where,
                      fmt::format("{} is not set, so it is {}", in_quotes(name), in_quotes(text)));
    }
    value.text.replace(start, end + 1 - start, text);
  }
}

Json SpringFile::resolved(Json block, Remarks& remarks) const {
  resolve(block, remarks);
  return block;
}

bool has_resilience4j(const Documents& documents) {
  return std::any_of(documents.begin(), documents.end(), [](const Json& document) {
    return std::any_of(document.items.begin(), document.items.end(),
                       [](const Json& item) { return is_resilience4j(item.key); });
  });
}

Nanos spring_duration_of(const Json& value) {
  std::string text = lower_case(text_of(value));
  if (parse_number(text)) text += "ms";
  // Without its "P" and "T", an ISO 8601 duration of days or less is one of ours.
  if (text.starts_with('p')) std::erase_if(text, [](char c) { return c == 'p' || c == 't'; });
  const auto duration = parse_duration(text);
  if (!duration || *duration == never) reject(value, R"(a duration such as 500, "2s" or "PT2S")");
  return *duration;
}

}  // namespace retrysim::importing
