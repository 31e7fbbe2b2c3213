#include "sim/input/import/config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "sim/engine/errors.hpp"
#include "sim/input/import/dialects.hpp"
#include "sim/input/import/syntax.hpp"
#include "sim/input/import/text.hpp"
#include "sim/input/policy_format.hpp"
#include "sim/json/json_text.hpp"

namespace retrysim::importing {
namespace {

constexpr std::size_t max_names_listed = 200;

std::string ending_of(const std::string& name) {
  return lower_case(std::filesystem::path(name).extension().string());
}

bool is_named_yaml(const std::string& name) {
  return ending_of(name) == ".yaml" || ending_of(name) == ".yml";
}

bool begins_as_json(std::string_view text) {
  return trimmed(without_byte_order_mark(text)).find_first_of("{[/") == 0;
}

/// For a pipe, which has no name to go by: a line such as "resilience4j.retry...=3".
bool has_property_line(std::string_view text) {
  text = without_byte_order_mark(text);
  const std::size_t start = text.starts_with("resilience4j.") ? 0 : text.find("\nresilience4j.");
  const std::size_t end = start == std::string_view::npos ? start : text.find_first_of("=:", start);
  return end != std::string_view::npos && text[end] == '=';
}

Documents documents_of(std::string_view text, const std::string& name) {
  const auto origin = std::make_shared<const Origin>(Origin{name});
  if (is_named_yaml(name)) return parse_yaml(text, origin);
  if (begins_as_json(text)) return {parse_json(text, name)};
  return ending_of(name) == ".properties" || has_property_line(text)
             ? parse_properties(text, origin)
             : parse_yaml(text, origin);
}

const Dialect* dialect_of(const Documents& documents) {
  // A scenario's payloads may hold anything, and a slip in a policy may look like Envoy's keys.
  for (const char* ours : {"dependencies", "max_attempts", "extends", "wraps"}) {
    if (documents.size() == 1 && documents[0].has(ours) &&
        !resilience4j_dialect.recognises(documents)) {
      return nullptr;
    }
  }
  for (const Dialect* dialect :
       {&grpc_dialect, &istio_dialect, &resilience4j_dialect, &envoy_dialect}) {
    if (dialect->recognises(documents)) return dialect;
  }
  return nullptr;
}

/// The candidates point into the documents, so the two stay together.
class Config {
 public:
  Config(std::string_view text, const std::string& name, const std::string& selection)
      : documents_(documents_of(text, name)), dialect_(dialect_of(documents_)), name_(name) {
    if (dialect_ == nullptr) {
      throw InputError(name +
                       ": this is no gRPC service config, Envoy route, Istio VirtualService or "
                       "resilience4j config, and there are no attempts in it; retrysim's own files "
                       "are JSON and need no import");
    }
    candidates_ = dialect_->candidates(documents_, selection);
    if (candidates_.empty()) {
      throw InputError(name + ": there is no retry, circuit breaker or time limiter in this file");
    }
    number_namesakes();
  }
  Config(const Config&) = delete;
  Config& operator=(const Config&) = delete;

  [[nodiscard]] Imported select(const std::string& selection) const {
    std::vector<const Candidate*> all;
    std::vector<const Candidate*> matches;
    for (const Candidate& candidate : candidates_) {
      if (candidate.name == selection || (selection.empty() && candidates_.size() == 1)) {
        return build(candidate);
      }
      all.push_back(&candidate);
      if (std::count(candidate.aliases.begin(), candidate.aliases.end(), selection) != 0) {
        matches.push_back(&candidate);
      }
    }
    if (selection.empty()) refuse(fmt::format("this file holds {} policies", all.size()), all);
    if (matches.empty()) refuse("there is no policy " + in_quotes(selection), all);
    Imported first = build(*matches[0]);
    if (matches.size() > max_names_listed ||
        std::any_of(matches.begin() + 1, matches.end(), [&](const Candidate* other) {
          return canonical_json(build(*other).document) != canonical_json(first.document);
        })) {
      refuse(in_quotes(selection) + " names several policies", matches);
    }
    return first;
  }

  [[nodiscard]] std::vector<Imported> all() const {
    std::vector<Imported> policies;
    for (const Candidate& candidate : candidates_) policies.push_back(build(candidate));
    return policies;
  }

 private:
  void number_namesakes() {
    std::map<std::string, std::size_t> totals;
    std::map<std::string, std::size_t> seen;
    for (const Candidate& candidate : candidates_) ++totals[candidate.name];
    for (Candidate& candidate : candidates_) {
      if (totals[candidate.name] == 1) continue;
      candidate.aliases.push_back(candidate.name);
      candidate.name += fmt::format("/{}", ++seen[candidate.name]);
    }
  }

  [[noreturn]] void refuse(const std::string& problem,
                           const std::vector<const Candidate*>& choices) const {
    std::string message = fmt::format(
        "{}: {}; choose one with --select NAME, or FILE#NAME where a policy is expected:", name_,
        problem);
    for (std::size_t i = 0; i < std::min(choices.size(), max_names_listed); ++i) {
      message += fmt::format("\n  {} (line {})", choices[i]->name, choices[i]->where.line);
      // A gRPC entry's other methods are as much its names as the first is.
      if (dialect_ != &grpc_dialect) continue;
      for (const std::string& alias : choices[i]->aliases) message += "\n    or " + alias;
    }
    if (choices.size() > max_names_listed) {
      message += fmt::format("\n  and {} more", choices.size() - max_names_listed);
    }
    throw InputError(message);
  }

  [[nodiscard]] Imported build(const Candidate& candidate) const {
    Imported result;
    const Json settings = candidate.build(result.remarks);
    result.document = Json::object({{"description", fmt::format("Imported {}.{}", dialect_->name,
                                                                result.remarks.sentences())}});
    for (const Json& key : settings.items) result.document.set(key.key, key);
    result.document.locate(candidate.where);
    Mistakes mistakes;
    Reading reading{mistakes};
    formats::policy().read(result.document, reading);
    mistakes.throw_if_any();
    return result;
  }

  Documents documents_;
  const Dialect* dialect_;
  std::string name_;
  std::vector<Candidate> candidates_;
};

}  // namespace

bool is_config(std::string_view text, const std::string& name) {
  if (!begins_as_json(text) && (is_named_yaml(name) || ending_of(name) == ".properties")) {
    return true;
  }
  try {
    return dialect_of(documents_of(text, name)) != nullptr;
  } catch (const InputError&) {
    return false;  // whoever reads it next says what is wrong
  }
}

std::vector<Imported> import_whole_config(std::string_view text, const std::string& name) {
  return Config(text, name, "").all();
}

Imported import_config(std::string_view text, const std::string& name,
                       const std::string& selection) {
  return Config(text, name, selection).select(selection);
}

}  // namespace retrysim::importing
