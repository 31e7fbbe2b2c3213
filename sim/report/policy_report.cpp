#include "sim/report/policy_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "sim/analysis/bounds.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/results_data.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

constexpr std::size_t max_waits_shown = 20;

std::vector<WaitRange> waits_of(const LayerSettings& layer) {
  return wait_ranges(layer.backoff, std::min<std::size_t>(layer.max_attempts - 1, max_waits_shown));
}

Json milliseconds_json(Nanos time) {
  return time == never ? Json() : Json::from_number(to_milliseconds(time));
}

Document layer_document(const LayerSettings& layer, std::size_t index, std::size_t layers) {
  const std::vector<WaitRange> waits = waits_of(layer);
  if (waits.empty()) return {};
  Document document{Heading{
      layers == 1 ? "Waits"
                  : fmt::format("Waits of layer {} of {}, from the outside", index + 1, layers),
      2}};
  Table table{.header = {"before attempt", "shortest", "longest"}};
  for (std::size_t retry = 0; retry < waits.size(); ++retry) {
    table.rows.push_back({{std::to_string(retry + 2)},
                          {duration_text(waits[retry].shortest)},
                          {duration_text(waits[retry].longest)}});
  }
  if (waits.size() + 1 < layer.max_attempts) table.rows.push_back({{"and so on"}, {""}, {""}});
  document.emplace_back(std::move(table));
  if (layer.retry_after.mode != RetryAfter::Mode::ignore) {
    const Nanos longest = longest_retry_after(layer.retry_after, waits.back().longest);
    document.emplace_back(
        Note{longest != never
                 ? "A Retry-After can make a wait as long as " + duration_text(longest) + "."
             : layer.deadline.limit != never
                 ? "A Retry-After can lengthen a wait; only the deadline limits it."
                 : "A Retry-After can lengthen a wait without limit."});
  }
  if (const auto attempts = attempts_until_breaker(layer)) {
    document.emplace_back(
        Note{fmt::format(
                 "The breaker opens after {} in a row, so a lone call does not reach attempt {}.",
                 counted(*attempts, "failure"), *attempts + 1),
             Tone::warning});
  }
  return document;
}

}  // namespace

Document policy_document(const Policy& policy, const Json& resolved) {
  Document document{Heading{policy.name}};
  if (!policy.description.empty()) document.emplace_back(Paragraph{policy.description});
  Json settings = resolved;
  for (Json* layer = &settings; layer != nullptr; layer = layer->find("wraps")) {
    layer->erase("description");
  }
  document.emplace_back(listing_of(pretty_json(settings)));
  for (std::size_t index = 0; index < policy.layers.size(); ++index) {
    append(document, layer_document(policy.layers[index], index, policy.layers.size()));
  }

  const WorstCase worst = worst_case(policy);
  document.emplace_back(Heading{"Worst case for one call, across all layers", 2});
  document.emplace_back(worst.requests
                            ? Note{"Requests: at most " + number_text(*worst.requests) + "."}
                            : Note{"Requests: no limit.", Tone::warning});
  document.emplace_back(worst.time != never
                            ? Note{"Time: at most " + duration_text(worst.time) + "."}
                            : Note{"Time: no limit. A hang, a long Retry-After or endless retries "
                                   "can hold the call for ever; a deadline would end it.",
                                   Tone::warning});
  return document;
}

Json policy_json(const Policy& policy, const Json& resolved) {
  Json layers = Json::array();
  for (const LayerSettings& layer : policy.layers) {
    Json waits = Json::array();
    for (const WaitRange& range : waits_of(layer)) {
      waits.items.push_back(
          Json::array({milliseconds_json(range.shortest), milliseconds_json(range.longest)}));
    }
    layers.items.push_back(Json::object({{"waits_ms", waits}}));
  }
  const WorstCase worst = worst_case(policy);
  return Json::object(
      {{"format", Json::from_integer(results_format)},
       {"policy", resolved},
       {"layers", layers},
       {"worst_case", Json::object({{"requests", Json::from_optional(worst.requests)},
                                    {"elapsed_ms", milliseconds_json(worst.time)}})}});
}

}  // namespace retrysim
