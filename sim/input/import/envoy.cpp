// Envoy's routes, wherever they stand: in a bootstrap file, a listener, xDS output or on their own.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "sim/input/import/dialects.hpp"
#include "sim/input/import/proxy_retries.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

const Json absent;

struct Route {
  const Json* host;
  const Json* entry;
  const Json* action;
};

struct Parts {
  std::vector<Route> routes;
  std::vector<const Json*> clusters;
  std::vector<const Json*> filters;  // that fail or delay requests
};

void gather(const Json& value, const Json& host, Parts& parts) {
  const Json& action = member(value, "route");
  if (action.is_object() && (&host != &absent || !member(value, "match").is_null())) {
    parts.routes.push_back({&host, &value, &action});
    return;
  }
  if (!member(value, "circuit_breakers").is_null() ||
      (!member(value, "name").is_null() && (!member(value, "connect_timeout").is_null() ||
                                            !member(value, "load_assignment").is_null()))) {
    parts.clusters.push_back(&value);
    return;
  }
  const std::string& name = member(value, "name").text;
  for (const char* filter :
       {"fault", "ratelimit", "local_ratelimit", "adaptive_concurrency", "admission_control"}) {
    if (name == std::string("envoy.filters.http.") + filter) parts.filters.push_back(&value);
  }
  const bool is_host = member(value, "routes").is_array();
  for (const Json& item : value.items) gather(item, is_host ? value : host, parts);
}

Parts parts_of(const Documents& documents) {
  Parts parts;
  for (const Json& document : documents) gather(document, absent, parts);
  if (!parts.routes.empty()) return parts;
  // A route's action alone, as documentation shows it.
  for (const Json& document : documents) {
    const Json& action = document.has("route") ? document["route"] : document;
    if (!member(member(action, "retry_policy"), "retry_on").is_null()) {
      parts.routes.push_back({&absent, &absent, &action});
    }
  }
  return parts;
}

Json retry_after(const Json& block, Remarks& remarks) {
  Settings settings(block, remarks);
  const Json& max = settings["max_interval"];
  if (max.is_null()) remarks.filled_in(block.key_where, "a reset header above 300s is ignored");
  const std::vector<Json>& headers = items_of(settings.required("reset_headers"));
  if (std::none_of(headers.begin(), headers.end(), [](const Json& header) {
        return lower_case(member(header, "name").text) == "retry-after";
      })) {
    remarks.assumed(block.key_where,
                    "a scenario's Retry-After arrives in one of the reset_headers, although none "
                    "has that name");
  }
  settings.report_rest();
  const Json spread = Json::array({Json::from_number(1), Json::from_number(1.5)});
  return Json::object(
      {{"mode", "replace"},
       {"jitter", Json::object({{"scale", spread}})},
       {"max", duration_json(max.is_null() ? 300 * second : proto_duration_of(max, remarks))},
       {"above_max", "ignore"},
       {"ignore_zero", Json::from_bool(true)}});
}

void read_backoff(const Json& block, ProxyRetries& proxy, Remarks& remarks) {
  Settings settings(block, remarks);
  proxy.base_interval = proto_duration_of(settings.required("base_interval"), remarks);
  if (proxy.base_interval == 0) reject(settings["base_interval"], "longer than 0");
  if (const Json& max = settings["max_interval"]; !max.is_null()) {
    proxy.max_interval = proto_duration_of(max, remarks);
    if (proxy.max_interval < proxy.base_interval) reject(max, "at least the base_interval");
  }
  settings.report_rest();
}

void read_retries(const Json& block, ProxyRetries& proxy, Remarks& remarks) {
  Settings settings(block, remarks);
  proxy.where = block.key_where;
  const Json& count = settings["num_retries"];
  if (count.is_null()) remarks.filled_in(proxy.where, "num_retries is 1, so 2 attempts");
  proxy.retries = count.is_null() ? 1 : count_of(count, 0, max_proxy_retries);
  const Json& on = settings["retry_on"];
  if (on.is_null()) remarks.filled_in(proxy.where, "no retry_on, so nothing is retried");
  proxy.retry_on = proxy_conditions(
      split(text_of(on), ','), items_of(settings["retriable_status_codes"]), on.where, remarks);
  if (const Json& timeout = settings["per_try_timeout"]; !timeout.is_null()) {
    proxy.per_try_timeout = proto_duration_of(timeout, remarks);
  }
  if (const Json& backoff = settings["retry_back_off"]; !backoff.is_null()) {
    read_backoff(backoff, proxy, remarks);
  }
  if (const Json& hints = settings["rate_limited_retry_back_off"]; !hints.is_null()) {
    proxy.retry_after = retry_after(hints, remarks);
  }
  settings.report_rest();
}

/// The limit on concurrent retries, which belongs to the route's cluster.
Json cluster_budget(const Parts& parts, const Json& action, Remarks& remarks) {
  const std::vector<Json>& shares = member(member(action, "weighted_clusters"), "clusters").items;
  const Json& wanted = shares.empty() ? member(action, "cluster") : member(shares[0], "name");
  const auto cluster = std::find_if(parts.clusters.begin(), parts.clusters.end(), [&](auto* one) {
    return member(*one, "name").text == wanted.text;
  });
  if (cluster == parts.clusters.end()) {
    remarks.assumed(action.where,
                    "the cluster, which is not in this file, has Envoy's default limit of 3 "
                    "retries at once");
    return proxy_retry_limit(3);
  }
  for (const char* name : {"connect_timeout", "outlier_detection", "health_checks"}) {
    if (const Json& value = member(**cluster, name); !value.is_null()) {
      remarks.not_simulated(value.key_where, in_quotes(value.key) + " of the cluster");
    }
  }
  Settings breakers(member(**cluster, "circuit_breakers"), remarks);
  const std::vector<Json>& all = items_of(breakers["thresholds"]);
  const auto is_high = [](const Json& holder) { return member(holder, "priority").text == "HIGH"; };
  const auto own = std::find_if(all.begin(), all.end(), [&](const Json& limits) {
    return is_high(limits) == is_high(action);
  });
  Settings limits(own != all.end() ? *own : absent, remarks);
  const Json& fixed = limits["max_retries"];
  const Json& growing = limits["retry_budget"];
  breakers.report_rest();
  limits.report_rest({"priority", "track_remaining"});
  if (growing.is_null()) {
    if (fixed.is_null()) remarks.filled_in((*cluster)->where, "max_retries is 3 retries at once");
    return proxy_retry_limit(fixed.is_null() ? 3 : count_of(fixed));
  }
  Settings budget(growing, remarks);
  const Json& percent = budget["budget_percent"];
  const Json& least = budget["min_retry_concurrency"];
  budget.report_rest();
  // A percentage of 0 is written as an empty message.
  const Json value = !percent.is_object()   ? percent
                     : percent.has("value") ? percent["value"]
                                            : Json::from_integer(0);
  return proxy_budget(value, least, growing.key_where, remarks);
}

Json route_policy(const Parts& parts, const Route& route, Remarks& remarks) {
  Settings action(*route.action, remarks);
  // A route's own block replaces its virtual host's entirely.
  const auto nearest = [&](const char* name) -> const Json& {
    return action[name].is_null() ? member(*route.host, name) : action[name];
  };
  ProxyRetries proxy{.where = route.action->where};
  const Json& timeout = action["timeout"];
  if (timeout.is_null()) remarks.filled_in(proxy.where, "the route's timeout is 15s");
  proxy.route_timeout = timeout.is_null() ? 15 * second : proto_duration_of(timeout, remarks);
  if (nearest("retry_policy").is_null()) {
    remarks.filled_in(proxy.where, "no retry_policy: 1 attempt");
  } else {
    read_retries(nearest("retry_policy"), proxy, remarks);
  }
  Settings hedge(nearest("hedge_policy"), remarks);
  proxy.hedges = flag_of(hedge["hedge_on_per_try_timeout"]);
  hedge.report_rest();

  Json policy = proxy_policy(proxy, remarks);
  if (proxy.ever_retries()) {
    policy.set("retry_budget", cluster_budget(parts, *route.action, remarks));
  }
  action.report_rest({"cluster", "priority", "prefix_rewrite", "regex_rewrite", "hash_policy",
                      "host_rewrite_literal", "auto_host_rewrite", "upgrade_configs", "cors"});
  for (const Json* holder : {route.entry, route.host}) {
    for (const char* name : {"typed_per_filter_config", "rate_limits", "retry_policy",
                             "per_request_buffer_limit_bytes", "timeout"}) {
      const Json& value = member(*holder, name);
      if (!value.is_null() && &value != &member(*route.host, "retry_policy")) {
        remarks.not_simulated(value.key_where, in_quotes(value.key) + R"( outside "route")");
      }
    }
  }
  for (const Json* filter : parts.filters) {
    remarks.not_simulated(filter->where, "the filter " + in_quotes(member(*filter, "name").text));
  }
  return policy;
}

std::vector<Candidate> candidates(const Documents& documents, const std::string& /*selection*/) {
  const auto parts = std::make_shared<const Parts>(parts_of(documents));
  if (parts->routes.empty()) {
    throw_mistake(parts->clusters[0]->where,
                  "this Envoy config has clusters but no routes, so no retry policy: a cluster "
                  "limits only how many retries run at once; put the routes in the same file");
  }
  std::vector<Candidate> found;
  for (const Route& route : parts->routes) {
    std::vector<std::string> names;
    for (const Json* name : {&member(*route.entry, "name"), &member(*route.host, "name"),
                             &member(*route.action, "cluster")}) {
      if (!name->text.empty()) names.push_back(name->text.substr(0, max_name_bytes));
    }
    if (names.empty()) names.emplace_back("route");
    found.push_back(
        {names[0], {names.begin() + 1, names.end()}, route.action->where, [=](Remarks& remarks) {
           return route_policy(*parts, route, remarks);
         }});
  }
  return found;
}

bool recognises(const Documents& documents) {
  const Parts parts = parts_of(documents);
  return !parts.routes.empty() || !parts.clusters.empty();
}

}  // namespace

const Dialect envoy_dialect{"Envoy route", recognises, candidates};

}  // namespace retrysim::importing
