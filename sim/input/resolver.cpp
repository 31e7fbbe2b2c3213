#include "sim/input/resolver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "sim/input/import/config.hpp"
#include "sim/input/policy_format.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_references_deep = 64;

void remove_nulls(Json& json) {
  if (json.is_object()) {
    std::erase_if(json.items, [](const Json& member) { return member.is_null(); });
  }
}

/// A misspelt key would remove nothing, and leave in force what the user meant to be rid of.
void check_removals(const Json& object, const std::string& section, Mistakes& mistakes) {
  for (const Json& member : object.items) {
    if (!object.is_object() || !member.is_null()) continue;
    const std::vector<std::string> keys = formats::policy_keys(section);
    if (std::count(keys.begin(), keys.end(), member.key) != 0) continue;
    mistakes.add(member.key_where, fmt::format("there is no key {} to remove{}",
                                               in_quotes(member.key), suggest(member.key, keys)));
  }
}

bool changes_kind(const Json& base, const Json& replacement) {
  return !formats::kind_of(replacement).empty() &&
         formats::kind_of(replacement) != formats::kind_of(base);
}

Json named(Json document, const std::string& name) {
  if (document.is_object() && !document.has("name")) {
    document.set("name", name).locate(document.where);
    std::rotate(document.items.begin(), document.items.end() - 1, document.items.end());
  }
  return document;
}

}  // namespace

std::optional<ConfigReference> find_config(Sources& sources, const std::string& reference,
                                           const std::string& folder) {
  for (std::size_t end = reference.size(); end != std::string::npos && end > 0;
       end = reference.rfind('#', end - 1)) {
    const std::string path =
        (fs::path(folder) / reference.substr(0, end)).lexically_normal().string();
    const std::string* text = sources.read(path);
    if (text == nullptr) continue;
    // A selection makes it a config, so that a mistake in it is reported as such.
    if (end == reference.size() && !importing::is_config(*text, path)) break;
    return ConfigReference{path == "-" ? "standard input" : path,
                           reference.substr(std::min(end + 1, reference.size())), text};
  }
  return std::nullopt;
}

void expand_shorthand(Json& member) {
  const char* field = member.key == "deadline"      ? "limit"
                      : member.key == "retry_after" ? "mode"
                                                    : nullptr;
  if (field == nullptr || !member.is_string()) return;
  Json expanded = Json::object({{field, member}});
  expanded.where = member.where;
  member.assign(std::move(expanded));
}

Json merge_policies(Json base, const Json& overrides) {
  for (Json member : overrides.items) {
    const std::string key = member.key;
    Json* inherited = base.find(key);
    if (member.is_null() && inherited != nullptr) {
      base.erase(key);
      continue;
    }
    if (inherited != nullptr && (inherited->is_object() || member.is_object())) {
      expand_shorthand(*inherited);
      expand_shorthand(member);
    }
    const bool merges = inherited != nullptr && inherited->is_object() && member.is_object() &&
                        key != "jitter" && key != "wraps" && !changes_kind(*inherited, member);
    if (merges) {
      inherited->assign(merge_policies(*inherited, member));
    } else if (!member.is_null()) {
      if (key != "wraps") remove_nulls(member);
      base.set(key, std::move(member));
    }
  }
  base.where = overrides.where;
  return base;
}

std::optional<Json> Resolver::open(const Json& reference, std::span<const BuiltIn> built_ins,
                                   const std::string& noun) {
  const Origin from = reference.where.origin ? *reference.where.origin : Origin{};
  const fs::path path = (fs::path(from.folder) / reference.text).lexically_normal();
  if (const std::string* text = from.built_in ? nullptr : sources_.read(path.string())) {
    if (path.extension() == ".har" || path.extension() == ".jsonl") {
      throw_mistake(
          reference.where,
          fmt::format("{} is a recording, not a {}; `retrysim import` turns it into a scenario",
                      in_quotes(path.string()), noun));
    }
    const bool piped = path == "-";
    const auto origin = std::make_shared<const Origin>(
        Origin{piped ? "standard input" : path.string(), path.parent_path().string()});
    return named(parse_json(*text, origin, mistakes_), piped ? "stdin" : path.stem().string());
  }
  std::vector<std::string> names;
  for (const BuiltIn& built_in : built_ins) {
    names.emplace_back(built_in.name);
    if (built_in.name != reference.text) continue;
    const auto origin =
        std::make_shared<const Origin>(Origin{"built-in " + reference.text, "", true});
    return named(parse_json(built_in.text, origin, mistakes_), reference.text);
  }
  std::string advice = suggest(reference.text, names,
                               built_ins.empty() ? "" : "; `retrysim list` shows the built-ins");
  if (!from.built_in && sources_.read(path.string() + ".json") != nullptr) {
    advice = "; did you mean " + in_quotes(reference.text + ".json") + "?";
  }
  const bool is_folder = !from.built_in && sources_.list(path.string()) != nullptr;
  mistakes_.add(
      reference.where,
      is_folder
          ? fmt::format("{} is a folder, not a {}", in_quotes(path.string()), noun)
          : fmt::format("there is no file {}{}{}", in_quotes(path.string()),
                        built_ins.empty() ? "" : ", and no built-in " + noun + " of that name",
                        advice));
  return std::nullopt;
}

std::optional<Json> Resolver::open_policy(const Json& reference) {
  const Origin from = reference.where.origin ? *reference.where.origin : Origin{};
  const auto config =
      from.built_in ? std::nullopt : find_config(sources_, reference.text, from.folder);
  if (!config) return open(reference, built_in_policies(), "policy");
  auto [policy, remarks] = importing::import_config(*config->text, config->path, config->selection);
  for (const std::string& line : remarks.lines(importing::Remarks::Kind::assumed)) {
    if (on_note_) on_note_(line);
  }
  return named(std::move(policy), fs::path(config->path).stem().string() +
                                      (config->selection.empty() ? "" : "#" + config->selection));
}

Json Resolver::resolve_reference(const Json& reference, std::size_t depth) {
  const std::optional<Json> document = open_policy(reference);
  if (!document) return Json::object();
  if (!document->is_object() || document->has("dependencies")) {
    mistakes_.add(reference.where,
                  in_quotes(reference.text) +
                      (document->is_object() ? " is a scenario, not a policy"
                                             : " is not a policy: it holds no object in { }"));
    return Json::object();
  }
  const std::string name = Location{document->where.origin}.text();
  const auto first = std::find(open_policies_.begin(), open_policies_.end(), name);
  if (first != open_policies_.end() || open_policies_.size() == max_references_deep) {
    std::string circle;
    for (auto step = first; step != open_policies_.end(); ++step) circle += *step + " -> ";
    mistakes_.add(
        reference.where,
        circle.empty()
            ? fmt::format("policies may refer to one another at most {} deep", max_references_deep)
            : fmt::format(R"("extends" and "wraps" go in a circle: {}{})", circle, name));
    mistakes_.throw_if_any();
  }
  open_policies_.push_back(name);
  Json resolved = resolve_layer(*document, depth);
  open_policies_.pop_back();
  return resolved;
}

Json Resolver::resolve_layer(const Json& policy, std::size_t depth) {
  values_ += policy.size();
  if (depth > max_layers || values_ > max_values) {
    mistakes_.add(
        policy.where,
        depth > max_layers
            ? fmt::format("a policy may have at most {} layers", max_layers)
            : fmt::format("with the policies that it refers to, a file may hold at most {} values",
                          max_values));
    mistakes_.throw_if_any();
  }
  if (policy.is_string()) return resolve_reference(policy, depth);
  Json own = policy;
  if (Json* inner = own.find("wraps"); inner != nullptr && !inner->is_null()) {
    inner->assign(resolve_layer(*inner, depth + 1));
  }
  if (!own["extends"].is_string() && !own["extends"].is_object()) return own;

  const std::size_t mistakes_before = mistakes_.size();
  Json base = resolve_layer(own["extends"], depth);
  if (mistakes_.size() != mistakes_before && base.items.empty()) {
    return base;  // overrides alone would only mislead
  }
  base.erase("name");
  own.erase("extends");
  check_removals(own, "", mistakes_);
  for (const Json& member : own.items) {
    if (member.key != "wraps") check_removals(member, member.key, mistakes_);
  }
  return merge_policies(std::move(base), own);
}

void Resolver::resolve_in_place(Json* policy) {
  if (policy != nullptr) policy->assign(resolve_policy(*policy));
}

/// `calls` is a list of calls, or any form of `on_failure`.
void Resolver::resolve_calls(Json* calls) {
  if (calls == nullptr) return;
  resolve_calls(calls->find("then"));
  resolve_calls(calls->find("otherwise"));
  if (!calls->is_array()) return;
  for (Json& call : calls->items) {
    resolve_in_place(call.find("policy"));
    resolve_calls(call.find("on_failure"));
  }
}

Json Resolver::resolve_scenario(Json scenario) {
  resolve_calls(scenario.find("calls"));
  for (const char* key : {"workflows", "dependencies"}) {
    Json* parts = scenario.find(key);
    if (parts == nullptr) continue;
    for (Json& part : parts->items) {
      resolve_calls(part.find("calls"));
      if (part["policy"].text != "under_test") resolve_in_place(part.find("policy"));
    }
  }
  if (Json* policies = scenario.find("policies")) {
    std::size_t number = 0;
    for (Json& entry : policies->items) {
      Json* policy = entry.has("policy") || entry.has("expect") ? entry.find("policy") : &entry;
      resolve_in_place(policy);
      ++number;
      if (policy != nullptr) policy->assign(named(*policy, fmt::format("policy-{}", number)));
    }
  }
  if (Json* card = scenario.find("rate_card"); card != nullptr && card->is_string()) {
    if (auto opened = open(*card, {}, "rate card")) card->assign(std::move(*opened));
  }
  return scenario;
}

}  // namespace retrysim
