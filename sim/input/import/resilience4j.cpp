// resilience4j in Spring Boot: which instances make up a policy, and how they nest.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <memory>

#include "sim/input/import/resilience4j_parts.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/spring.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

/// Outermost first, both in Spring by default and within one of our layers.
constexpr std::array<const char*, 3> simulated{"retry", "circuitbreaker", "timelimiter"};
constexpr std::size_t max_inheritance = 16;

using Names = std::vector<std::string>;

const Json* find_block(const std::map<std::string, Json>& blocks, const std::string& name) {
  const auto found = blocks.find(name);
  return found != blocks.end() ? &found->second : nullptr;
}

/// The first of `names` that is an instance of this component; "default" also names its config.
const Json* instance_of(const SpringFile& file, const std::string& kind, const Names& names) {
  const auto component = file.components.find(kind);
  if (component == file.components.end()) return nullptr;
  for (const std::string& name : names) {
    if (const Json* block = find_block(component->second.instances, name)) return block;
    if (name != "default") continue;
    if (const Json* block = find_block(component->second.configs, name)) return block;
  }
  return nullptr;
}

Levels levels_of(const SpringFile& file, const std::string& kind, const Json* block,
                 Remarks& remarks) {
  const auto& configs = file.components.at(kind).configs;
  Levels levels;
  while (block != nullptr) {
    levels.insert(levels.begin(), file.resolved(*block, remarks));
    const Json& base = member(levels[0], "baseConfig");
    const Json* parent = find_block(configs, base.text.empty() ? "default" : base.text);
    if (const Json* namesake = find_block(configs, block->key);
        base.text.empty() && kind == "circuitbreaker" && namesake != nullptr && namesake != block) {
      parent = namesake;
    }
    if (!base.text.empty() && parent == nullptr) {
      reject(base, R"(the name of a block under "configs")");
    }
    if (levels.size() > max_inheritance) {
      throw_mistake(block->where, R"("baseConfig" goes in a circle, or more than 16 deep)");
    }
    block = parent != block ? parent : nullptr;
  }
  return levels;
}

struct Aspect {
  std::size_t rank;  // in `simulated`
  double order;
  Json keys;
};

/// Aspects share a layer while they stand in a layer's own order.
Json nested(const std::vector<Aspect>& aspects) {
  Json policy = Json::object();
  Json* layer = &policy;
  for (std::size_t i = 0; i < aspects.size(); ++i) {
    // A layer that does not retry its own breaker's rejections stops as soon as that opens, while
    // resilience4j waits and asks again.
    const std::vector<Json>& retried = (*layer)["retry_on"].items;
    const bool stops_early = aspects[i].keys.has("breaker") && layer->has("retry_on") &&
                             std::none_of(retried.begin(), retried.end(), [](const Json& failure) {
                               return failure.text == "breaker_open";
                             });
    if (i > 0 && (aspects[i].rank < aspects[i - 1].rank || stops_early)) {
      layer = &layer->set("wraps", Json::object());
    }
    for (const Json& key : aspects[i].keys.items) layer->set(key.key, key);
  }
  return policy;
}

void remark_on_others(const SpringFile& file, const Names& names, Remarks& remarks) {
  for (const auto& [kind, component] : file.components) {
    const Json* block = instance_of(file, kind, names);
    if (std::count(simulated.begin(), simulated.end(), kind) == 0) {
      if (block != nullptr) {
        remarks.not_simulated(block->where, fmt::format("the {} {}", kind, in_quotes(block->key)));
      }
    } else if (block == nullptr && !(component.instances.empty() && component.configs.empty())) {
      const auto& blocks = component.instances.empty() ? component.configs : component.instances;
      remarks.assumed(
          blocks.begin()->second.where,
          fmt::format(
              "the call has no {}, as none has its name; to add one, select {}", kind,
              in_quotes(names[0] + "+" +
                        (component.instances.empty() ? "default" : blocks.begin()->first))));
    }
  }
}

Json instance_policy(const SpringFile& file, const Names& names, const Location& where,
                     Remarks& remarks) {
  const bool limited = instance_of(file, "timelimiter", names) != nullptr;
  std::vector<Aspect> aspects;
  for (std::size_t rank = 0; rank < simulated.size(); ++rank) {
    const Json* block = instance_of(file, simulated[rank], names);
    if (block == nullptr) continue;
    const Levels levels = levels_of(file, simulated[rank], block, remarks);
    const Json order = file.resolved(file.components.at(simulated[rank]).aspect_order, remarks);
    // Lower is further out, and the defaults lie just below the largest int.
    aspects.push_back({rank,
                       order.is_null() ? static_cast<double>(INT32_MAX - 5 + rank)
                                       : number_of(order, INT32_MIN, INT32_MAX),
                       rank == 0   ? retry_keys(levels, limited, remarks)
                       : rank == 1 ? breaker_keys(levels, limited, remarks)
                                   : time_limiter_keys(levels, remarks)});
  }
  std::stable_sort(aspects.begin(), aspects.end(),
                   [](const Aspect& a, const Aspect& b) { return a.order < b.order; });
  std::string order;
  for (const Aspect& aspect : aspects) {
    order += std::string(order.empty() ? "" : " around ") + simulated[aspect.rank];
  }
  remarks.assumed(where, fmt::format("the call has {}, and throws on every status from 400 up{}",
                                     order, limited ? "" : "; its client has no timeout"));
  remark_on_others(file, names, remarks);
  return nested(aspects);
}

void add_candidates(const std::shared_ptr<const SpringFile>& file, const std::string& suffix,
                    const std::string& selection, std::vector<Candidate>& found) {
  std::set<std::string> choices;
  for (const auto& [kind, component] : file->components) {
    if (std::count(simulated.begin(), simulated.end(), kind) == 0) continue;
    for (const auto& [name, block] : component.instances) choices.insert(name);
  }
  if (choices.empty()) choices.insert("default");
  if (selection.ends_with(suffix)) {
    choices.insert(selection.substr(0, selection.size() - suffix.size()));
  }
  for (const std::string& choice : choices) {
    const Names names = split(choice, '+');
    const auto block_named = [&](const std::string& name) -> const Json* {
      for (const char* kind : simulated) {
        if (const Json* block = instance_of(*file, kind, {name})) return block;
      }
      return nullptr;
    };
    if (names.empty() || !std::all_of(names.begin(), names.end(), block_named)) continue;
    const Location where = block_named(names[0])->where;
    found.push_back({choice + suffix, {}, where, [=](Remarks& remarks) {
                       if (suffix.empty() && !file->profiles.empty()) {
                         remarks.assumed(where, "none of these profiles is active: " +
                                                    quoted_list(file->profiles, "and"));
                       }
                       return instance_policy(*file, names, where, remarks);
                     }});
  }
}

std::vector<Candidate> candidates(const Documents& documents, const std::string& selection) {
  const auto plain = std::make_shared<const SpringFile>(documents, "default");
  std::vector<Candidate> found;
  add_candidates(plain, "", selection, found);
  for (const std::string& profile : plain->profiles) {
    if (profile == "default") continue;
    add_candidates(std::make_shared<const SpringFile>(documents, profile), "@" + profile, selection,
                   found);
  }
  return found;
}

}  // namespace

const Dialect resilience4j_dialect{"resilience4j config", has_resilience4j, candidates};

}  // namespace retrysim::importing
