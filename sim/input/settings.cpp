#include "sim/input/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/errors.hpp"
#include "sim/input/loader.hpp"
#include "sim/input/resolver.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

Json value_of(const Setting& setting, const Location& where) {
  const std::string& text = setting.value;
  const bool is_json = text.find_first_of("[{\"") == 0 || text == "true" || text == "false" ||
                       text == "null" ||
                       text.find_first_not_of("0123456789.-+eE") == std::string::npos;
  Json value =
      is_json ? parse_json(text.starts_with('.') ? "0" + text : text, where.text()) : Json(text);
  value.locate(where);
  return value;
}

/// Takes the next step off `path`. Names may hold dots, so the longest that exists wins.
Json& step_into(Json& parent, std::string_view& path, const Location& where) {
  expand_shorthand(parent);
  std::string name(path.substr(0, path.find('.')));
  for (const Json& member : parent.items) {
    if (member.key.size() > name.size() &&
        (path == member.key || path.starts_with(member.key + "."))) {
      name = member.key;
    }
  }
  path.remove_prefix(std::min(name.size() + 1, path.size()));
  if (parent.is_array()) {
    for (std::size_t index = 0; index < parent.items.size(); ++index) {
      if (name == std::to_string(index)) return parent.items[index];
    }
    throw_mistake(where, fmt::format("{} is a list of {}, counted from 0, so it has no item {}",
                                     in_quotes(parent.key), parent.items.size(), in_quotes(name)));
  }
  if (parent.is_null() || (parent.key == "idempotency" && parent.number == 1)) {
    parent.assign(Json::object());
  }
  if (!parent.is_object()) {
    throw_mistake(where, fmt::format("{} is {}, so it has no key {}", in_quotes(parent.key),
                                     compact_json(parent), in_quotes(name)));
  }
  parent.where = where;
  if (Json* member = parent.find(name)) return *member;
  if (parent.key == "dependencies" || parent.key == "rates") {
    std::vector<std::string> known;
    for (const Json& member : parent.items) known.push_back(member.key);
    throw_mistake(where, "there is no dependency " + in_quotes(name) + suggest(name, known));
  }
  Json& added = parent.set(name, {});
  added.locate(where);
  return added;
}

/// The source is read again with no positions, so every mistake points at the settings.
Json changed(const std::string& source, const std::vector<Setting>& settings,
             const std::string& prefix) {
  std::string all;
  for (const Setting& setting : settings) {
    all += setting.path.starts_with(prefix) ? (all.empty() ? "" : ", ") + setting.text() : "";
  }
  const Location where{std::make_shared<const Origin>(Origin{all})};
  Json document = parse_json(source, all);
  document.locate(where);
  for (const Setting& setting : settings) {
    if (!setting.path.starts_with(prefix)) continue;
    std::string_view path = std::string_view(setting.path).substr(prefix.size());
    Json* parent = nullptr;
    Json* target = &document;
    while (!path.empty()) target = &step_into(*(parent = target), path, where);
    const Json value = value_of(setting, where);
    if (value.is_null() && target->is_null()) {
      throw_mistake(where, in_quotes(target->key) + " is not set, so it cannot be removed");
    }
    target->assign(value);
    if (value.is_null() && parent != nullptr) parent->erase(std::string(target->key));
  }
  return document;
}

bool any_starts_with(const std::vector<Setting>& settings, const char* prefix) {
  return std::any_of(settings.begin(), settings.end(),
                     [&](const Setting& setting) { return setting.path.starts_with(prefix); });
}

}  // namespace

Setting parse_setting(const std::string& flag, const std::string& text) {
  const std::size_t equals = text.find('=');
  Setting setting{text.substr(0, equals),
                  equals != std::string::npos ? text.substr(equals + 1) : ""};
  std::erase(setting.path, ']');
  std::replace(setting.path.begin(), setting.path.end(), '[', '.');
  if (setting.value.empty() || setting.path.ends_with('.') ||
      !(setting.path.starts_with("policy.") || setting.path.starts_with("scenario."))) {
    throw InputError(
        fmt::format("retrysim: --{} needs a path that starts with policy. or scenario., then = and "
                    "a value, as in policy.max_attempts=3; not {}",
                    flag, in_quotes(text)));
  }
  const std::string first_key =
      setting.path.substr(0, setting.path.find('.', std::string_view("scenario.").size()));
  for (const char* key : {"scenario.seed", "scenario.runs", "scenario.policies", "scenario.expect",
                          "scenario.name", "policy.extends"}) {
    if (first_key == key || setting.path == key) {
      throw InputError(fmt::format("retrysim: --{} cannot change {}", flag, key));
    }
  }
  if (std::count(setting.path.begin(), setting.path.end(), '.') >
      static_cast<std::ptrdiff_t>(max_nesting)) {
    throw InputError(fmt::format("retrysim: the path of --{} is too deep", flag));
  }
  return setting;
}

Study with_settings(Study study, const std::vector<Setting>& settings) {
  Sources no_files(Sources::Contents{});
  Mistakes mistakes;
  Resolver resolver(no_files, mistakes);
  if (any_starts_with(settings, "scenario.")) {
    Json json = resolver.resolve_scenario(changed(*study.source, settings, "scenario."));
    mistakes.throw_if_any();
    json.set("name", study.scenario->name);
    json.set("description", study.scenario->description);
    const Study read = Loader::read_study(json);
    study.scenario = read.scenario;
    study.source = read.source;
  }
  for (Study::Entry& entry : study.policies) {
    if (!any_starts_with(settings, "policy.")) break;
    Json json = resolver.resolve_policy(changed(entry.policy->source, settings, "policy."));
    mistakes.throw_if_any();
    json.set("name", entry.policy->name);
    entry.policy = Loader::read_policy(json);
  }
  for (const Setting& setting : settings) {
    study.more_arguments.insert(study.more_arguments.end(), {"--set", setting.text()});
  }
  return study;
}

std::vector<std::string> split_values(const std::string& list) {
  std::vector<std::string> values(1);
  int depth = 0;
  bool quoted = false;
  for (const char c : list) {
    quoted = quoted != (c == '"');
    depth += quoted ? 0 : c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
    if (c == ',' && depth == 0 && !quoted) {
      values.emplace_back();
    } else if (c != ' ' || !values.back().empty()) {
      values.back() += c;
    }
  }
  if (std::count(values.begin(), values.end(), "") != 0) {
    throw InputError("retrysim: the list " + in_quotes(list) + " has an empty item");
  }
  return values;
}

}  // namespace retrysim
