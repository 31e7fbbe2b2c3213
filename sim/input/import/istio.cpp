// Istio's VirtualServices, with the DestinationRules beside them.
#include <algorithm>
#include <memory>

#include "sim/input/import/dialects.hpp"
#include "sim/input/import/proxy_retries.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

using Resources = std::vector<const Json*>;

/// `kubectl get` puts resources in the "items" of a list.
Resources resources_of(const Documents& documents, const std::string& kind) {
  Resources found;
  for (const Json& document : documents) {
    if (document["kind"].text == kind) found.push_back(&document);
    for (const Json& item : (document.is_array() ? document : document["items"]).items) {
      if (item["kind"].text == kind) found.push_back(&item);
    }
  }
  return found;
}

Failures default_conditions(const Location& where, Remarks& remarks) {
  remarks.assumed(where,
                  "Istio's default conditions: failed connections and gRPC's UNAVAILABLE and "
                  "CANCELLED; older releases also retry 503");
  return proxy_conditions({"connect-failure", "unavailable", "cancelled"}, {}, where, remarks);
}

/// Istio takes statuses among the conditions.
Failures conditions_of(const Json& on, Remarks& remarks) {
  std::vector<std::string> words;
  std::vector<Json> statuses;
  for (const std::string& word : split(text_of(on), ',')) {
    const bool is_status = parse_number(word).has_value();
    if (is_status) statuses.emplace_back(word).where = on.where;
    words.push_back(is_status ? "retriable-status-codes" : word);
  }
  return proxy_conditions(words, statuses, on.where, remarks);
}

void read_retries(const Json& block, ProxyRetries& proxy, Remarks& remarks) {
  Settings settings(block, remarks);
  proxy.where = block.key_where;
  // Despite its name, "attempts" counts retries.
  const Json& attempts = settings["attempts"];
  proxy.retries = attempts.is_null() ? 0 : count_of(attempts, 0, max_proxy_retries);
  const Json& on = settings["retryOn"];
  const Json& timeout = settings["perTryTimeout"];
  if (proxy.retries == 0 && !(on.is_null() && timeout.is_null())) {
    throw_mistake(proxy.where, R"(Istio refuses "retryOn" and "perTryTimeout" unless "attempts" )"
                               "is at least 1; set it, or remove them");
  }
  if (attempts.is_null()) remarks.filled_in(proxy.where, "attempts is 0, so nothing is retried");
  if (proxy.retries > 0) {
    proxy.retry_on =
        text_of(on).empty() ? default_conditions(proxy.where, remarks) : conditions_of(on, remarks);
  }
  if (!timeout.is_null()) proxy.per_try_timeout = duration_of(timeout);
  if (!settings["backoff"].is_null()) proxy.base_interval = duration_of(settings["backoff"]);
  settings.report_rest();
}

/// "reviews" and "reviews.shop.svc.cluster.local" are one host, and "*.shop" covers many.
bool covers(const std::string& pattern, const std::string& host) {
  if (pattern.starts_with('*')) return host.ends_with(pattern.substr(1));
  const auto is_short_for = [](const std::string& name, const std::string& full) {
    return full.starts_with(name + ".") && full.ends_with(".svc.cluster.local");
  };
  return pattern == host || is_short_for(pattern, host) || is_short_for(host, pattern);
}

/// Its limit on concurrent retries, or null. A subset's blocks replace the rule's own.
Json rule_budget(const Json& rule, const std::string& subset_name, Remarks& remarks) {
  Json merged =
      rule["spec"]["trafficPolicy"].is_object() ? rule["spec"]["trafficPolicy"] : Json::object();
  for (const Json& subset : items_of(rule["spec"]["subsets"])) {
    if (subset["name"].text != subset_name) continue;
    for (const Json& block : subset["trafficPolicy"].items) merged.set(block.key, block);
    break;
  }
  Settings traffic(merged, remarks);
  Settings pool(traffic["connectionPool"], remarks);
  Settings http(pool["http"], remarks);
  Settings budget(traffic["retryBudget"], remarks);
  const Json& fixed = http["maxRetries"];
  Json result;
  if (!traffic["retryBudget"].is_null()) {
    result = proxy_budget(budget["percent"], budget["minRetryConcurrency"],
                          traffic["retryBudget"].key_where, remarks);
  } else if (!fixed.is_null() && count_of(fixed) > 0) {  // 0 stands for the default
    result = proxy_retry_limit(count_of(fixed));
  }
  traffic.report_rest({"tls", "loadBalancer"});
  for (Settings* block : {&pool, &http, &budget}) block->report_rest();
  return result;
}

Json destination_budget(const Resources& rules, const Json& destinations, Remarks& remarks) {
  if (items_of(destinations).empty()) return {};
  const Json& destination = destinations.items[0]["destination"];
  const Json* closest = nullptr;
  const auto rank = [](const Json& rule) {
    const std::string& host = rule["spec"]["host"].text;
    return std::pair(!host.starts_with('*'), host.size());
  };
  for (const Json* rule : rules) {
    if (covers((*rule)["spec"]["host"].text, destination["host"].text) &&
        (closest == nullptr || rank(*rule) > rank(*closest))) {
      closest = rule;
    }
  }
  if (destinations.items.size() > 1) {
    remarks.assumed(destinations.key_where, "all traffic goes to the first destination");
  }
  if (closest != nullptr) return rule_budget(*closest, destination["subset"].text, remarks);
  remarks.filled_in(destination.where,
                    "no limit on concurrent retries, as no DestinationRule for this host is here");
  return {};
}

Json route_policy(const Resources& rules, const Json& entry, Remarks& remarks) {
  Settings route(entry, remarks);
  ProxyRetries proxy{.where = entry.where};
  if (route["timeout"].is_null()) {
    remarks.filled_in(entry.where, "no timeout for the whole call");
  } else {
    proxy.route_timeout = duration_of(route["timeout"]);
  }
  if (route["retries"].is_null()) {
    remarks.assumed(entry.where,
                    R"(with no "retries", the mesh has Istio's default of 2, so 3 attempts)");
    proxy.retries = 2;
    proxy.retry_on = default_conditions(entry.where, remarks);
  } else {
    read_retries(route["retries"], proxy, remarks);
  }
  if (!route["fault"].is_null()) {
    remarks.not_simulated(route["fault"].key_where,
                          R"("fault"; Istio's reference says that it turns off this route's )"
                          "retries and timeouts, but here they stay on");
  }
  Json policy = proxy_policy(proxy, remarks);
  const Json budget = destination_budget(rules, route["route"], remarks);
  if (proxy.ever_retries() && !budget.is_null()) policy.set("retry_budget", budget);
  route.report_rest({"name", "match", "rewrite", "headers", "corsPolicy"});
  return policy;
}

std::vector<Candidate> candidates(const Documents& documents, const std::string& /*selection*/) {
  const auto rules = std::make_shared<const Resources>(resources_of(documents, "DestinationRule"));
  const Resources services = resources_of(documents, "VirtualService");
  std::vector<Candidate> found;
  for (const Json* service : services) {
    std::string name = text_of((*service)["metadata"]["name"]).substr(0, max_name_bytes);
    if (name.empty()) name = "route";
    for (const Json& entry : items_of((*service)["spec"]["http"])) {
      // These answer for themselves, or leave the policy to another VirtualService.
      if (entry.has("redirect") || entry.has("directResponse") || entry.has("delegate")) continue;
      const std::string own = text_of(entry["name"]).substr(0, max_name_bytes);
      found.push_back(
          {own.empty() ? name : name + "/" + own,
           own.empty() ? std::vector<std::string>{} : std::vector{name, own}, entry.where,
           [rules, &entry](Remarks& remarks) { return route_policy(*rules, entry, remarks); }});
    }
  }
  if (found.empty()) {
    throw_mistake((services.empty() ? *rules : services)[0]->where,
                  R"(there is no retry policy here: Istio keeps it in the "http" routes of a )"
                  "VirtualService; put one in this file");
  }
  return found;
}

bool recognises(const Documents& documents) {
  return !resources_of(documents, "VirtualService").empty() ||
         !resources_of(documents, "DestinationRule").empty();
}

}  // namespace

const Dialect istio_dialect{"Istio VirtualService", recognises, candidates};

}  // namespace retrysim::importing
