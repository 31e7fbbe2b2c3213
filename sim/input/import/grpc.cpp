// gRPC service configs, by gRFC A6.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/input/import/dialects.hpp"
#include "sim/input/import/failures.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

constexpr std::uint32_t channel_attempt_limit = 5;

/// What a client reports as `name` when no gRPC status came: doc/http-grpc-status-mapping.md.
const char* plain_failures_of(const std::string& name) {
  if (name == "UNAVAILABLE") return "reset refused 429 502-504";
  if (name == "INTERNAL") return "400";
  if (name == "UNAUTHENTICATED") return "401";
  if (name == "PERMISSION_DENIED") return "403";
  if (name == "UNIMPLEMENTED") return "404";
  return name == "UNKNOWN" ? "402 405-428 430-501 505-599" : "";
}

Json status_list(const Json& codes, Remarks& remarks) {
  Failures failures;
  for (const Json& code : items_of(codes)) {
    const std::string name = grpc_name(text_of(code));
    if (name.empty()) reject(code, R"(a gRPC status, such as "UNAVAILABLE" or 14)");
    if (name != "OK") failures.add(Failures(name + " " + plain_failures_of(name)));
  }
  if (!failures.empty()) {
    remarks.assumed(codes.key_where,
                    "an HTTP status or a lost connection has the code that a gRPC client gives "
                    "it, and a Retry-After is the server's pushback");
  }
  return failures.list_apart_from_grpc();
}

Json attempts(const Json& block, Settings& settings, Remarks& remarks) {
  const Json& value = settings["maxAttempts"];
  if (value.is_null()) {
    throw_mistake(
        block.key_where,
        R"(gRPC rejects a policy without "maxAttempts", so this one says nothing certain; add the count that your client uses, from 2 to 5)");
  }
  const std::uint32_t count = count_of(value, 2);
  if (count > channel_attempt_limit) {
    remarks.assumed(value.key_where,
                    fmt::format("the channel has gRPC's usual limit of {} attempts, which "
                                "overrides {}",
                                channel_attempt_limit, count));
  }
  return Json::from_integer(std::min(count, channel_attempt_limit));
}

Json retry_policy(const Json& block, Remarks& remarks) {
  Settings settings(block, remarks);
  const auto wait = [&](const char* name) {
    const Nanos duration = proto_duration_of(settings.required(name), remarks);
    if (duration == 0) reject(settings[name], "longer than 0");
    return duration_json(duration);
  };
  Json policy = Json::object({{"max_attempts", attempts(block, settings, remarks)}});
  const Json& codes = settings.required("retryableStatusCodes");
  if (items_of(codes).empty()) reject(codes, "a list of at least one status");
  policy.set("retry_on", status_list(codes, remarks));
  const Json spread = Json::array({Json::from_number(0.8), Json::from_number(1.2)});
  policy.set("backoff",
             Json::object({{"base", wait("initialBackoff")},
                           {"factor", Json::from_number(number_of(
                                          settings.required("backoffMultiplier"), 1, 1000))},
                           {"cap", wait("maxBackoff")},
                           {"jitter", Json::object({{"scale", spread}})}}));
  policy.set("retry_after", "replace");
  remarks.filled_in(block.key_where, "each wait is multiplied by 0.8 to 1.2, after the cap");
  remarks.not_simulated(block.key_where,
                        "transparent retries, and the restart of the backoff after a pushback");
  settings.report_rest();
  return policy;
}

Json hedging_policy(const Json& block, Remarks& remarks) {
  Settings settings(block, remarks);
  const Json& delay = settings["hedgingDelay"];
  if (delay.is_null()) remarks.filled_in(block.key_where, "no hedgingDelay: all copies go at once");
  const Nanos after = delay.is_null() ? 0 : proto_duration_of(delay, remarks);
  Json policy = Json::object({{"max_attempts", attempts(block, settings, remarks)},
                              {"retry_on", status_list(settings["nonFatalStatusCodes"], remarks)},
                              {"hedge", Json::object({{"after", duration_json(after)}})},
                              {"retry_after", "replace"}});
  remarks.assumed(block.key_where, "the client supports hedging, which grpc-go does not");
  remarks.not_simulated(
      block.key_where,
      "a failure while other copies are in flight; in gRPC a fatal one ends the "
      "call and any other sends the next copy at once, but here the copies go on");
  settings.report_rest();
  return policy;
}

Json throttle(const Json& block, Remarks& remarks) {
  Settings settings(block, remarks);
  const double size = number_of(settings.required("maxTokens"), 0.001, 1000);
  // Decimals after the third are dropped; the small term keeps 0.29 from becoming 0.289.
  const double credit =
      std::floor(number_of(settings.required("tokenRatio"), 0.001, 1e6) * 1000 + 1e-6) / 1000;
  settings.report_rest();
  return Json::object({{"size", decimal_json(size)},
                       {"retry_cost", decimal_json(0)},
                       {"failure_cost", decimal_json(1)},
                       {"retry_above", decimal_json(size / 2)},
                       {"success_credit", decimal_json(credit)}});
}

void remark_on_invalid_entries(const Json& entries, Remarks& remarks) {
  for (const Json& entry : entries.items) {
    const Json& retry = member(entry, "retryPolicy");
    if (retry.is_null() || (!member(retry, "maxAttempts").is_null() &&
                            !member(retry, "retryableStatusCodes").items.empty())) {
      continue;
    }
    remarks.assumed(retry.key_where,
                    "the client accepts this file, although another retryPolicy in it lacks "
                    "maxAttempts or status codes; grpc-go rejects the whole of such a file");
  }
}

Json method_policy(const Json& config, const Json& entry, Remarks& remarks) {
  Settings file(config, remarks);
  Settings method(entry, remarks);
  const Json& retry = method["retryPolicy"];
  const Json& hedging = method["hedgingPolicy"];
  if (!retry.is_null() && !hedging.is_null()) {
    throw_mistake(hedging.key_where, "a method may retry or hedge, but not both; remove one");
  }
  Json policy = !retry.is_null()     ? retry_policy(retry, remarks)
                : !hedging.is_null() ? hedging_policy(hedging, remarks)
                                     : Json::object({{"max_attempts", Json::from_integer(1)}});
  const Json& throttling = file["retryThrottling"];
  if (!policy.has("retry_on")) {
    remarks.filled_in(entry.where, "no retryPolicy or hedgingPolicy: 1 attempt");
  } else if (!throttling.is_null()) {
    policy.set("retry_budget", throttle(throttling, remarks));
  }
  const Json& timeout = method["timeout"];
  if (timeout.is_null()) {
    remarks.filled_in(entry.where,
                      "no timeout; a deadline that the caller sets is not in the file");
  } else {
    // gRPC takes 0 as a deadline that has passed already.
    policy.set("deadline", duration_json(std::max<Nanos>(1, proto_duration_of(timeout, remarks))));
    remark_on_last_wait(policy, timeout.key_where, remarks);
  }
  if (flag_of(method["waitForReady"])) {
    remarks.not_simulated(method["waitForReady"].key_where,
                          R"("waitForReady"; here a refused connection is a failed attempt)");
  }
  remark_on_invalid_entries(file["methodConfig"], remarks);
  method.report_rest({"name", "maxRequestMessageBytes", "maxResponseMessageBytes"});
  file.report_rest();
  return policy;
}

/// "service/method", "service", or "*" for the entry that covers all others.
std::vector<std::string> names_of(const Json& entry) {
  std::vector<std::string> names;
  for (const Json& name : items_of(member(entry, "name"))) {
    const std::string service = text_of(member(name, "service"));
    const std::string method = text_of(member(name, "method"));
    names.push_back(service.empty() ? "*" : method.empty() ? service : service + "/" + method);
  }
  return names;
}

/// A method that is not listed takes its service's entry, or else the one for all services.
void add_covering(std::vector<Candidate>& found, const std::string& selection) {
  for (const std::string& name : {selection, selection.substr(0, selection.find('/')), {"*"}}) {
    const auto covering = std::find_if(found.begin(), found.end(), [&](const Candidate& entry) {
      return entry.name == name ||
             std::count(entry.aliases.begin(), entry.aliases.end(), name) != 0;
    });
    if (covering == found.end()) continue;
    if (name == selection) return;
    found.push_back({selection, {}, covering->where, [=, entry = *covering](Remarks& remarks) {
                       remarks.assumed(entry.where,
                                       fmt::format("{} is not listed, so the entry for {} applies",
                                                   in_quotes(selection), in_quotes(name)));
                       return entry.build(remarks);
                     }});
    return;
  }
}

std::vector<Candidate> candidates(const Documents& documents, const std::string& selection) {
  const Json& config = documents[0];
  std::vector<Candidate> found;
  for (const Json& entry : items_of(member(config, "methodConfig"))) {
    const std::vector<std::string> names = names_of(entry);
    if (names.empty()) continue;  // it applies to no method
    found.push_back(
        {names[0], {names.begin() + 1, names.end()}, entry.where, [&](Remarks& remarks) {
           return method_policy(config, entry, remarks);
         }});
  }
  if (found.empty()) {
    throw_mistake(config.where,
                  R"(this gRPC service config applies to no method; a "methodConfig" entry needs )"
                  R"(a "name", such as [{}] for all methods)");
  }
  if (!selection.empty()) add_covering(found, selection);
  return found;
}

bool recognises(const Documents& documents) {
  return !documents.empty() && (!member(documents[0], "methodConfig").is_null() ||
                                !member(documents[0], "retryThrottling").is_null());
}

}  // namespace

const Dialect grpc_dialect{"gRPC service config", recognises, candidates};

}  // namespace retrysim::importing
