// Which simulated failures the exceptions of Java's usual HTTP clients stand for.
#include "sim/input/import/java_exceptions.hpp"

#include <algorithm>
#include <map>

#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

constexpr const char* everything = "400-599 reset refused timeout breaker_open";

/// "timeout" is the HTTP client's own here; the time limiter throws another class.
const std::map<std::string, const char*>& known_classes() {
  static const std::map<std::string, const char*> table{
      {"java.lang.Throwable", everything},
      {"java.lang.Exception", everything},
      {"java.lang.RuntimeException", everything},
      {"java.io.IOException", "reset refused timeout"},
      {"java.net.SocketException", "reset refused"},
      {"java.net.ConnectException", "refused"},
      {"java.net.SocketTimeoutException", "timeout"},
      {"java.net.http.HttpTimeoutException", "timeout"},
      {"java.util.concurrent.TimeoutException", "timeout"},
      {"io.github.resilience4j.circuitbreaker.CallNotPermittedException", "breaker_open"},
      {"feign.FeignException", "400-599 reset refused timeout"},
      {"feign.FeignException.FeignClientException", "400-499"},
      {"feign.FeignException.FeignServerException", "500-599"},
      {"feign.RetryableException", "reset refused timeout"},
      {"spring.RestClientException", "400-599 reset refused timeout"},
      {"spring.RestClientResponseException", "400-599"},
      {"spring.HttpStatusCodeException", "400-599"},
      {"spring.HttpClientErrorException", "400-499"},
      {"spring.HttpServerErrorException", "500-599"},
      {"spring.ResourceAccessException", "reset refused timeout"},
      {"spring.WebClientException", "400-599 reset refused timeout"},
      {"spring.WebClientResponseException", "400-599"},
      {"spring.WebClientRequestException", "reset refused timeout"},
      {"status.BadRequest", "400"},
      {"status.Unauthorized", "401"},
      {"status.Forbidden", "403"},
      {"status.NotFound", "404"},
      {"status.Conflict", "409"},
      {"status.UnprocessableEntity", "422"},
      {"status.TooManyRequests", "429"},
      {"status.InternalServerError", "500"},
      {"status.NotImplemented", "501"},
      {"status.BadGateway", "502"},
      {"status.ServiceUnavailable", "503"},
      {"status.GatewayTimeout", "504"}};
  return table;
}

/// Empty for a class that is not known.
Failures failures_of(std::string name, bool has_time_limiter) {
  std::replace(name.begin(), name.end(), '$', '.');
  const std::string last = name.substr(name.rfind('.') + 1);
  const bool is_spring = name.starts_with("org.springframework.web.");
  const bool has_status_classes = is_spring || name.starts_with("feign.FeignException.");
  for (const std::string& key :
       {name, is_spring ? "spring." + last : "", has_status_classes ? "status." + last : ""}) {
    const auto found = known_classes().find(key);
    if (found == known_classes().end()) continue;
    Failures failures(found->second);
    const bool covers_time_limiter =
        last == "TimeoutException" || last == "Exception" || last == "Throwable";
    if (has_time_limiter && !covers_time_limiter) failures.remove(Failures("timeout"));
    return failures;
  }
  return {};
}

std::vector<std::string> class_names(const Json& setting) {
  std::vector<std::string> names = split(setting.text, ',');
  for (const Json& item : setting.items) names.push_back(text_of(item));
  return names;
}

Failures listed_failures(const Json& setting, bool has_time_limiter, Remarks& remarks) {
  Failures all;
  for (const std::string& name : class_names(setting)) {
    all.add(failures_of(name, has_time_limiter));
    if (failures_of(name, false).empty()) {
      remarks.not_simulated(setting.key_where, in_quotes(name) + " in " + in_quotes(setting.key));
    }
  }
  return all;
}

}  // namespace

bool ExceptionFilter::narrows() const {
  return !class_names(listed).empty() || !predicate.is_null();
}

Failures ExceptionFilter::ignored_failures(Remarks& remarks) const {
  return listed_failures(ignored, has_time_limiter, remarks);
}

Failures ExceptionFilter::failures(Remarks& remarks) const {
  Failures matched =
      narrows() ? listed_failures(listed, has_time_limiter, remarks) : Failures(everything);
  if (!predicate.is_null()) {
    remarks.not_simulated(predicate.key_where, "the code of " + in_quotes(predicate.key));
  }
  const std::vector<std::string> names = class_names(listed);
  if (narrows() && std::all_of(names.begin(), names.end(), [](const std::string& name) {
        return failures_of(name, false).empty();
      })) {
    const Json& setting = names.empty() ? predicate : listed;
    remarks.assumed(setting.key_where,
                    in_quotes(setting.key) +
                        " names only code that is not known here, so it is taken to match "
                        "timeouts, lost connections, 408, 429, 500 and 502 to 504");
    matched = Failures("timeout reset refused 408 429 500 502-504");
  } else if (matched.has("reset") &&
             std::count(names.begin(), names.end(), "java.io.IOException") != 0) {
    remarks.assumed(listed.key_where,
                    "a lost connection arrives as an IOException, although Spring's and Feign's "
                    "clients wrap it in another class");
  }
  matched.remove(ignored_failures(remarks));
  return matched;
}

}  // namespace retrysim::importing
