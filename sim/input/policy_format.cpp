#include "sim/input/policy_format.hpp"

#include "sim/input/retry_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::formats {
namespace {

struct LayerFile : LayerSettings {
  std::string description;
};

Shape policy_shape() {
  return reference_shape("policy", type_bit(Json::Type::object) | type_bit(Json::Type::string),
                         "a policy: a path, the name of a built-in, or an object");
}

Format<LayerFile> make_layer_format() {
  const auto attempts =
      either(count(), convert(choice<int>({"unlimited"}), [](int) { return unlimited_attempts; }));
  const auto hedge = Object<Nanos>("a hedge")
                         .key(
                             "after", duration(), [](Nanos& to, Nanos after) { to = after; },
                             "The next attempt starts this long after the last began.")
                         .required()
                         .format();
  const Format<bool> resolved_elsewhere{policy_shape(), [](const Json&, Reading&) { return true; }};
  const std::vector<std::string> attempts_key{"max_attempts"};
  Object<LayerFile> layer("a policy");
  described<LayerFile>(layer, &LayerFile::name, &LayerFile::description)
      .key("extends", resolved_elsewhere, discard,
           "A policy to copy, before this one's keys override it.")
      .key("max_attempts", attempts, &LayerFile::max_attempts,
           "It counts tries, including the first.")
      .by_default("1")
      .mistaken_for({"max_retries", "retries", "attempts", "maxRetries"})
      .key("timeout", positive_duration(), &LayerFile::timeout,
           "The time allowed for each attempt.")
      .key("deadline", deadline(), &LayerFile::deadline, "The time allowed for the whole call.")
      .key("max_cost", money(), &LayerFile::max_cost,
           "No request is sent that could take the call's cost above this.")
      .key("retry_on", failure_list(), &LayerFile::retry_on, "The failures that are retried.")
      .needs(attempts_key)
      .by_default(R"(["timeout", "reset", "refused", 408, 429, 500, 502, 503, 504, 529])")
      .key("retry_writes_on", failure_list(), &LayerFile::retry_writes_on,
           R"(The same for writes. By default "retry_on".)")
      .needs(attempts_key)
      .key("backoff", backoff(), &LayerFile::backoff, "The waits between attempts.")
      .needs(attempts_key)
      .mistaken_for({"jitter", "delay"})
      .key("retry_after", retry_after(), &LayerFile::retry_after,
           "What it does with a server's Retry-After.")
      .needs(attempts_key)
      .by_default(R"("ignore")")
      .key("hedge", hedge, &LayerFile::hedge_after,
           "Starts further attempts without waiting for the last.")
      .needs(attempts_key)
      .key("retry_budget", retry_budget(), &LayerFile::retry_budget,
           "Limits retries across a client's calls.")
      .needs(attempts_key)
      .mistaken_for({"budget"})
      .key("breaker", breaker(), &LayerFile::breaker,
           "Stops sending to a dependency that keeps failing.")
      .mistaken_for({"circuit_breaker"})
      .key("throttle", throttle(), &LayerFile::throttle,
           "Rejects a share of attempts while the dependency refuses many.")
      .key("idempotency_key", choice<KeyScope>({"none", "per_attempt", "per_call", "by_payload"}),
           &LayerFile::idempotency_key, "When a write gets a new key.")
      .by_default(R"("none")")
      .key("wraps", resolved_elsewhere, discard,
           "An inner policy; each attempt is one whole call of it.");
  return checked(layer.format(), [](LayerFile& settings, const Json& json, Reading& reading) {
    if (settings.deadline.mode == Deadline::Mode::reserve && settings.timeout == never) {
      reading.fail(
          json["deadline"],
          R"(a "reserve" deadline keeps room for one timeout, so it needs "timeout" beside it)");
    }
  });
}

const Format<LayerFile>& layer_format() {
  static const Format<LayerFile> format = make_layer_format();
  return format;
}

std::shared_ptr<const Policy> read_policy(const Json& json, Reading& reading) {
  Policy policy;
  for (const Json* layer = &json; layer != nullptr; layer = layer->find("wraps")) {
    LayerFile read = layer_format().read(*layer, reading);
    if (policy.layers.empty()) {
      policy = {.name = read.name, .description = read.description, .source = compact_json(json)};
    }
    policy.layers.push_back(std::move(read));
    if (!(*layer)["wraps"].is_object()) break;
  }
  auto& shared = reading.policies[canonical_json(json)];
  if (!shared) shared = std::make_shared<const Policy>(std::move(policy));
  return shared;
}

}  // namespace

Format<std::shared_ptr<const Policy>> policy() { return {policy_shape(), read_policy}; }

Json policy_schema() {
  const Shape& shape = layer_format().shape;
  return Json::object(
      {{"if", Json::object({{"type", "string"}})},
       {"else", Json::object({{"if", Json::object({{"required", Json::array({"extends"})}})},
                              {"then", shape.schema(true)},
                              {"else", shape.schema(false)}})}});
}

Json with_policy_defaults(Json policy) {
  for (Json* layer = &policy; layer != nullptr; layer = layer->find("wraps")) {
    layer_format().shape.add_defaults(*layer);
  }
  return policy;
}

std::vector<std::string> policy_keys(const std::string& section) {
  static const Json whole = layer_format().shape.schema(false);
  const Json* schema = section.empty() ? &whole : &whole["properties"][section];
  if (schema->has("anyOf") && !schema->has("properties")) {
    schema = &(*schema)["anyOf"].items.back();  // past a shorthand
  }
  std::vector<std::string> keys;
  for (const Json& property : (*schema)["properties"].items) keys.push_back(property.key);
  return keys;
}

std::string kind_of(const Json& mechanism) {
  const auto sets = [&](std::string_view key) { return !mechanism[key].is_null(); };
  if (sets("failure_rate") || sets("slow_rate")) return "failure_rate";
  for (const char* key : {"failures", "size", "ratio", "concurrent"}) {
    if (sets(key)) return key;
  }
  return "";
}

}  // namespace retrysim::formats
