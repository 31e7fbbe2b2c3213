#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "sim/input/value_formats.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::formats {
namespace {

constexpr std::array named_endings{Ending::timeout, Ending::reset, Ending::refused,
                                   Ending::breaker_open, Ending::throttled};

std::optional<unsigned> parse_status(std::string_view text) {
  unsigned status = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), status);
  if (error != std::errc() || stop != text.data() + text.size() || status < 400 ||
      status > highest_status) {
    return std::nullopt;
  }
  return status;
}

/// "503", "5xx" or "500-504".
std::optional<std::pair<unsigned, unsigned>> parse_statuses(std::string_view text) {
  const bool whole_class = text.size() == 3 && (text.ends_with("xx") || text.ends_with("XX"));
  const std::size_t dash = text.find('-');
  const auto low = parse_status(whole_class ? std::string{text[0], '0', '0'}
                                            : std::string(text.substr(0, dash)));
  if (!low) return std::nullopt;
  const auto high = whole_class                      ? *low + 99
                    : dash == std::string_view::npos ? low
                                                     : parse_status(text.substr(dash + 1));
  if (!high || *high < *low) return std::nullopt;
  return std::pair{*low, *high};
}

bool add_item(FailureSet& set, std::string_view item) {
  if (item == "any") {
    set.add_any();
    return true;
  }
  for (const Ending ending : named_endings) {
    if (item != name_of(ending)) continue;
    set.add(ending);
    return true;
  }
  const auto& grpc = grpc_statuses();
  const bool is_grpc = std::any_of(grpc.begin() + 1, grpc.end(),
                                   [&](const GrpcStatus& status) { return status.name == item; });
  if (is_grpc || (item.starts_with("code:") && item != "code:")) {
    set.codes.emplace_back(item.substr(is_grpc ? 0 : 5));
    return true;
  }
  constexpr std::string_view hint = "+retry_after";
  const bool needs_hint = item.ends_with(hint);
  const auto range = parse_statuses(item.substr(0, item.size() - (needs_hint ? hint.size() : 0)));
  if (!range) return false;
  for (unsigned status = range->first; status <= range->second; ++status) {
    (needs_hint ? set.statuses_with_retry_after : set.statuses).set(status);
  }
  return true;
}

std::vector<std::string> known_words() {
  std::vector<std::string> words{"any", "4xx", "5xx"};
  for (const Ending ending : named_endings) words.emplace_back(name_of(ending));
  for (const GrpcStatus& status : grpc_statuses()) {
    if (status.http_status >= 400) words.emplace_back(status.name);
  }
  return words;
}

FailureList read_failure_list(const Json& json, Reading& reading) {
  FailureList failures;
  bool includes_any = json.items.empty();
  for (const Json& item : json.items) {
    const std::string text = item.is_number() ? Json::from_number(item.number).text : item.text;
    const bool excludes = text.starts_with('!');
    includes_any = includes_any || !excludes;
    if (add_item(excludes ? failures.excluded : failures.included,
                 std::string_view(text).substr(excludes ? 1 : 0))) {
      continue;
    }
    const std::string forms =
        R"(; use a status from 400 to 599, "5xx", "500-504", "timeout", "reset", "refused", "breaker_open", "code:NAME" or "any")";
    reading.fail(item, fmt::format("{} is not a failure{}", compact_json(item).substr(0, 80),
                                   item.is_string() ? suggest(text, known_words(), forms) : forms));
  }
  if (!includes_any) {
    reading.fail(
        json,
        R"(this list only excludes, so it matches nothing; add "any" to mean all other failures)");
  }
  return failures;
}

}  // namespace

Format<FailureList> failure_list() {
  return {reference_shape("failures", type_bit(Json::Type::array),
                          R"(a list of failures such as ["timeout", 429, "5xx"])"),
          read_failure_list};
}

Json failure_list_schema() {
  std::string words;
  for (const std::string& word : known_words()) words += word + "|";
  const Json status =
      parse_json(R"({"type": "integer", "minimum": 400, "maximum": 599})", "schema");
  const Json word = Json::object(
      {{"type", "string"},
       {"pattern",
        "^!?(" + words + R"(code:.+|[45]([0-9]{2}(-[45][0-9]{2})?|xx|XX)(\+retry_after)?)$)"}});
  return Json::object(
      {{"type", "array"}, {"items", Json::object({{"anyOf", Json::array({status, word})}})}});
}

}  // namespace retrysim::formats
