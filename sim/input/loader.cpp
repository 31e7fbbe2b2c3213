#include "sim/input/loader.hpp"

#include <algorithm>

#include "sim/input/import/config.hpp"
#include "sim/input/policy_format.hpp"
#include "sim/input/resolver.hpp"
#include "sim/input/scenario_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim {
namespace {

Json argument(const std::string& reference) {
  Json json(reference);
  json.where.origin = std::make_shared<const Origin>(Origin{"retrysim"});
  return json;
}

Json parse_named(std::string_view text, const std::string& name, Mistakes& mistakes) {
  Json json = parse_json(text, std::make_shared<const Origin>(Origin{name}), mistakes);
  if (json.is_object() && !json.has("name")) json.set("name", name).locate(json.where);
  return json;
}

std::shared_ptr<const Policy> checked_policy(const Json& resolved, Mistakes& mistakes) {
  Reading reading{mistakes};
  auto policy = formats::policy().read(resolved, reading);
  mistakes.throw_if_any();
  return policy;
}

bool is_built_in(std::span<const BuiltIn> built_ins, const std::string& name) {
  return std::any_of(built_ins.begin(), built_ins.end(),
                     [&](const BuiltIn& built_in) { return built_in.name == name; });
}

Loader::Kind kind_by_keys(const Json& json) {
  if (json.has("dependencies") || json.has("calls") || json.has("expect") || json.has("policies")) {
    return Loader::Kind::scenario;
  }
  if (json.has("format") || json.has("rates") || json.has("$defs")) return Loader::Kind::other;
  // Anything doubtful is a scenario, so that `test` reports it and does not pass it over.
  const std::vector<std::string> keys = formats::policy_keys();
  const auto is_label = [](const Json& member) {
    return member.key == "name" || member.key == "description" || member.key == "$schema";
  };
  const bool only_labels = std::all_of(json.items.begin(), json.items.end(), is_label);
  const bool has_policy_key =
      std::any_of(json.items.begin(), json.items.end(), [&](const Json& member) {
        return !is_label(member) && std::count(keys.begin(), keys.end(), member.key) != 0;
      });
  return has_policy_key || (json.is_object() && only_labels) ? Loader::Kind::policy
                                                             : Loader::Kind::scenario;
}

/// A YAML file that is no config is refused here, with the reason.
bool is_deployed_policy(Sources& sources, const std::string& reference) {
  const auto config = find_config(sources, reference);
  return config && !importing::import_whole_config(*config->text, config->path).empty();
}

Json open_scenario(Sources& sources, const std::string& reference, Mistakes& mistakes,
                   const NoteListener& on_note) {
  Resolver resolver(sources, mistakes, on_note);
  const Json place = argument(reference);
  const bool names_a_policy =
      (sources.read(reference) == nullptr && is_built_in(built_in_policies(), reference)) ||
      is_deployed_policy(sources, reference);
  const auto json =
      names_a_policy ? std::nullopt : resolver.open(place, built_in_scenarios(), "scenario");
  if (names_a_policy || (json && kind_by_keys(*json) == Loader::Kind::policy)) {
    throw_mistake(place.where,
                  in_quotes(reference) + " is a policy, not a scenario; give it with -p");
  }
  if (!json) mistakes.throw_if_any();
  return resolver.resolve_scenario(json.value_or(Json()));
}

}  // namespace

std::shared_ptr<const Policy> Loader::policy(const std::string& reference) {
  Mistakes mistakes;
  return checked_policy(Resolver(sources_, mistakes, on_note).resolve_policy(argument(reference)),
                        mistakes);
}

Study Loader::study(const std::string& reference) {
  Mistakes mistakes;
  Study study =
      formats::read_study(open_scenario(sources_, reference, mistakes, on_note), mistakes);
  study.reference = reference;
  return study;
}

std::shared_ptr<const Policy> Loader::parse_policy(std::string_view text, const std::string& name) {
  Mistakes mistakes;
  return checked_policy(
      Resolver(sources_, mistakes, on_note).resolve_policy(parse_named(text, name, mistakes)),
      mistakes);
}

Study Loader::parse_study(std::string_view text, const std::string& name) {
  Mistakes mistakes;
  Study study = formats::read_study(
      Resolver(sources_, mistakes, on_note).resolve_scenario(parse_named(text, name, mistakes)),
      mistakes);
  study.reference = name;
  return study;
}

Json Loader::resolved_policy(const std::string& reference) {
  Mistakes mistakes;
  Json resolved = Resolver(sources_, mistakes, on_note).resolve_policy(argument(reference));
  checked_policy(resolved, mistakes);
  return resolved;
}

Json Loader::resolved_scenario(const std::string& reference) {
  Mistakes mistakes;
  Json resolved = open_scenario(sources_, reference, mistakes, on_note);
  formats::read_study(resolved, mistakes);
  return resolved;
}

std::shared_ptr<const Policy> Loader::read_policy(const Json& resolved) {
  Mistakes mistakes;
  return checked_policy(resolved, mistakes);
}

Study Loader::read_study(const Json& resolved) {
  Mistakes mistakes;
  return formats::read_study(resolved, mistakes);
}

Loader::Kind Loader::kind_of(const std::string& reference) {
  if (find_config(sources_, reference)) return Kind::policy;
  const std::string* text = sources_.read(reference);
  if (text == nullptr) {
    return is_built_in(built_in_policies(), reference) ? Kind::policy : Kind::scenario;
  }
  Mistakes reported_later;
  return kind_by_keys(
      parse_json(*text, std::make_shared<const Origin>(Origin{reference}), reported_later));
}

bool Loader::names_a_scenario(const std::string& reference) {
  const std::string* text = sources_.read(reference);
  if (text == nullptr) return is_built_in(built_in_scenarios(), reference);
  return text->find("\"dependencies\"") != std::string::npos &&
         kind_of(reference) == Kind::scenario;
}

std::vector<std::string> Loader::expand(const std::string& reference) {
  if (const auto* files = sources_.list(reference)) return *files;
  if (reference != all_built_ins) return {reference};
  std::vector<std::string> names;
  for (const BuiltIn& built_in : built_in_scenarios()) names.emplace_back(built_in.name);
  return names;
}

}  // namespace retrysim
