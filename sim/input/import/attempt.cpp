#include "sim/input/import/attempt.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#include "sim/input/import/failures.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/input/import/text.hpp"
#include "sim/input/value_formats.hpp"

namespace retrysim::importing {
namespace {

using End = Observed::End;

/// Words in the error names of Node, Python, Java, Go and browsers. The first match decides.
constexpr auto error_words = std::to_array<std::pair<std::string_view, End>>({
    {"timeout", End::timeout},   {"timedout", End::timeout},         {"timed out", End::timeout},
    {"deadline", End::timeout},  {"refused", End::refused},          {"unreach", End::refused},
    {"enotfound", End::refused}, {"notresolved", End::refused},      {"unknownhost", End::refused},
    {"dns", End::refused},       {"connectexception", End::refused}, {"connecterror", End::refused},
    {"reset", End::reset},       {"connectionaborted", End::reset},  {"cancel", End::cancelled},
    {"abort", End::cancelled},   {"unfinished", End::cancelled},     {"breaker", End::unsent},
    {"circuit", End::unsent},    {"callnotpermitted", End::unsent},
});

/// Nothing unless `text` is an HTTP status or the name of a gRPC one.
std::optional<Observed> response_named(const std::string& text) {
  if (const auto number = parse_number(text)) {
    if (*number < 100 || *number > highest_status) return std::nullopt;
    return Observed{.status = static_cast<std::uint16_t>(*number)};
  }
  for (const auto& status : formats::grpc_statuses()) {
    if (status.name == text) {
      return Observed{.status = status.http_status, .grpc = text == "OK" ? "" : text};
    }
  }
  return std::nullopt;
}

}  // namespace

Observed observe(const Json& status, const std::string& error_type, const Location& where,
                 Remarks& remarks) {
  const bool has_status = !status.text.empty() && parse_number(status.text) != 0.0;
  std::optional<Observed> response = has_status ? response_named(status.text) : std::nullopt;
  if (has_status && !response) {
    reject(status, R"(an HTTP status, a gRPC name such as "UNAVAILABLE", or null)");
  }
  if (!response || response->succeeded()) {
    if (const auto named = response_named(error_type)) response = named;
  }
  // A client's own timeout is reported with this status, and never reaches it from the server.
  if (response && response->grpc == "DEADLINE_EXCEEDED") return {.end = End::timeout};
  if (response && response->grpc == "CANCELLED") return {.end = End::cancelled};
  if (response && !response->succeeded()) return *response;

  const std::string error = folded(error_type);
  const bool is_none = error.empty() || error == "none" || error == "null" || error == "ok";
  // A status of 0 is how browsers and many clients say that none came.
  if (is_none && (has_status || status.text.empty())) return response.value_or(Observed{});
  for (const auto& [word, end] : error_words) {
    if (error.find(word) != std::string::npos) return {.end = end};
  }
  remarks.assumed(where,
                  "a failure with no error status and no error type that is known here is a reset "
                  "connection");
  return {.end = End::reset};
}

Json outcome_json(const Observed& observed, bool write) {
  if (observed.unanswered()) return Json::object({{"fault", write ? "drop_response" : "hang"}});
  if (observed.end != End::response) {
    return Json::object({{"fault", observed.end == End::reset ? "reset" : "refused"}});
  }
  return Json::object({{"status", observed.grpc.empty() ? Json::from_integer(observed.status)
                                                        : Json(observed.grpc)}});
}

void remark_on_writes(const Location& file, Remarks& remarks) {
  remarks.assumed(
      file,
      "a write that got no answer did commit, one that got an error or a reset did not, "
      R"(and the server ignores keys; set "commits" and "idempotency" if you know more)");
}

bool is_write_method(const std::string& method) {
  const std::string name = lower_case(method);
  return name == "post" || name == "put" || name == "patch" || name == "delete";
}

std::string host_of(const std::string& url) {
  const std::size_t scheme_end = url.find("://");
  if (scheme_end == std::string::npos || url.find(':') != scheme_end) return "";
  std::string host = url.substr(scheme_end + 3);
  host.resize(std::min(host.find_first_of("/?#"), host.size()));
  return lower_case(host.substr(host.rfind('@') + 1));
}

std::optional<Nanos> parse_time(const std::string& text) {
  int year = 0;
  std::array<unsigned, 5> parts{};
  int length = 0;
  // NOLINTNEXTLINE(cert-err34-c): no field has more than four digits.
  if (std::sscanf(text.c_str(), "%4d-%2u-%2u%*1[Tt ]%2u:%2u:%2u%n", &year, parts.data(), &parts[1],
                  &parts[2], &parts[3], &parts[4], &length) != 6) {
    return std::nullopt;
  }
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(parts[0]),
                                         std::chrono::day(parts[1])};
  if (!date.ok() || year < 1970 || year > 2200 || parts[2] > 24 || parts[3] > 59 || parts[4] > 60) {
    return std::nullopt;
  }
  Nanos time = std::chrono::sys_days(date).time_since_epoch().count() * day + parts[2] * hour +
               parts[3] * minute + parts[4] * second;

  std::string rest = text.substr(static_cast<std::size_t>(length));
  if (rest.starts_with('.') || rest.starts_with(',')) {
    const std::size_t end = std::min(rest.find_first_not_of("0123456789", 1), rest.size());
    time += to_nanos(parse_number("0." + rest.substr(1, end - 1)).value_or(0) * 1e9);
    rest.erase(0, end);
  }
  if (rest.empty() || rest == "Z" || rest == "z") return time;
  unsigned hours = 0;
  unsigned minutes = 0;
  std::erase(rest, ':');
  // NOLINTNEXTLINE(cert-err34-c): as above.
  if (std::sscanf(rest.c_str(), "%*1[+-]%2u%2u", &hours, &minutes) < 1 || hours > 24 ||
      minutes > 59) {
    return std::nullopt;
  }
  return std::max<Nanos>(0, time + (rest[0] == '+' ? -1 : 1) * (hours * hour + minutes * minute));
}

std::optional<Nanos> retry_after_seconds(const std::string& text) {
  const auto seconds = parse_number(text);
  if (!seconds || *seconds < 0 || *seconds > 1e9) return std::nullopt;
  return to_nanos(*seconds * 1e9);
}

Nanos milliseconds_of(const Json& value) {
  const auto number = value.is_number() ? value.number : parse_number(value.text);
  if (!number || *number < 0 || *number > 4.5e12) reject(value, "a number of milliseconds from 0");
  return to_nanos(*number * 1e6);
}

}  // namespace retrysim::importing
