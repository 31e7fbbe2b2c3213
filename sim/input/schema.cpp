#include "sim/input/schema.hpp"

#include "sim/input/policy_format.hpp"
#include "sim/input/scenario_formats.hpp"

namespace retrysim {
namespace {

Json document(const char* title, const Json& root, Json definitions) {
  Json schema =
      Json::object({{"$schema", "https://json-schema.org/draft/2020-12/schema"}, {"title", title}});
  for (const Json& member : root.items) schema.set(member.key, member);
  definitions.set("policy", formats::policy_schema());
  definitions.set("failures", formats::failure_list_schema());
  schema.set("$defs", std::move(definitions));
  return schema;
}

}  // namespace

Json scenario_file_schema() {
  return document("retrysim scenario", formats::study_shape().schema(false),
                  Json::object({{"call", formats::call_schema()},
                                {"on_failure", formats::on_failure_schema()},
                                {"distribution", formats::distribution_schema()}}));
}

Json policy_file_schema() {
  return document("retrysim policy", Json::object({{"type", "object"}, {"$ref", "#/$defs/policy"}}),
                  Json::object());
}

}  // namespace retrysim
