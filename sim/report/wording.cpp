#include "sim/report/wording.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "sim/report/escape.hpp"

namespace retrysim {
namespace {

std::string fixed(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (decimals > 0) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text;
}

/// The decimals that show `digits` significant ones.
int decimals_for(double value, int digits) {
  int decimals = digits - 1;
  for (double rest = value; rest >= 10 && decimals > 0; rest /= 10) --decimals;
  for (double rest = value; rest < 1 && rest > 0 && decimals < 15; rest *= 10) ++decimals;
  return decimals;
}

std::string load_text(const Load& load) {
  const std::string clients = counted(load.clients, "client");
  if (load.form == Load::Form::herd) return clients + " at once";
  if (load.form == Load::Form::closed) {
    return fmt::format("{} in a closed loop for {}", clients, duration_text(load.length));
  }
  return fmt::format("{} arrivals for {} from {}", load.even ? "Even" : "Poisson",
                     duration_text(load.end()), clients);
}

}  // namespace

std::string number_text(double value) {
  std::string text = fixed(value, decimals_for(value, value < 1 ? 3 : 4));
  for (std::size_t end = std::min(text.find('.'), text.size()); end > 3; end -= 3) {
    text.insert(end - 3, ",");
  }
  return text;
}

std::string percent_text(double fraction) {
  const double nearest_end = std::min(fraction, std::abs(1 - fraction)) * 100;
  return fixed(fraction * 100, std::max(1, decimals_for(nearest_end, 2))) + "%";
}

std::string value_text(double value, Unit unit) {
  if (std::isinf(value)) return "never";
  if (unit == Unit::milliseconds) return duration_text(to_nanos(value * 1e6));
  if (unit == Unit::fraction) return percent_text(value);
  if (unit == Unit::money && value < 100) return fixed(value, decimals_for(value, 4));
  return number_text(value) + (unit == Unit::per_second ? "/s" : "");
}

std::string estimate_text(const Estimate& estimate, Unit unit) {
  if (estimate.value) return value_text(*estimate.value, unit);
  return estimate.is_never ? "never" : "-";
}

std::string counted(double count, const std::string& noun) {
  if (count == 1) return "1 " + noun;
  return number_text(count) + " " +
         (noun.ends_with('y') ? noun.substr(0, noun.size() - 1) + "ies" : noun + "s");
}

std::string joined(const std::vector<std::string>& items) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    text += (i == 0 ? "" : i + 1 < items.size() ? ", " : " and ") + items[i];
  }
  return text;
}

std::string result_text(const Result& result) {
  if (result.ending != Ending::response) return std::string(name_of(result.ending));
  return fmt::format("{}{}{}", result.status, result.code().empty() ? "" : " ", result.code());
}

std::string stop_text(Stop stop) {
  constexpr std::array<const char*, stop_names.size()> texts{
      "the policy does not retry that failure",
      "the breaker was open",
      "no attempts were left",
      "the Retry-After was longer than the policy accepts",
      "the deadline left no time",
      "the retry budget was spent",
      "the client throttled itself",
      "another request could pass the call's cost limit",
      "another request could pass the workflow's cost ceiling",
      "the workflow reached its time ceiling"};
  return texts[static_cast<std::size_t>(stop)];
}

std::string duplicate_text(DuplicateCause cause) {
  constexpr std::array<const char*, duplicate_cause_names.size()> texts{
      "its retry carried no idempotency key", "the server ignores idempotency keys",
      "its retry carried a new idempotency key", "the server had forgotten the key by then",
      "the server ran the retry while the first request was still in flight"};
  return texts[static_cast<std::size_t>(cause)];
}

std::string replay_command(const Case& subject, std::uint32_t run) {
  std::vector<std::string> words{"run"};
  words.insert(words.end(), subject.arguments.begin(), subject.arguments.end());
  if (subject.is_random()) {
    words.insert(words.end(),
                 {"--seed", std::to_string(subject.seed), "--run", std::to_string(run)});
  }
  if (subject.pin_jitter) {
    words.insert(words.end(), {"--pin-jitter", fmt::format("{}", *subject.pin_jitter)});
  }
  return shell_command(words);
}

std::string sampling_text(const Summary& summary, bool random) {
  const Case& subject = summary.subject;
  const Scenario& scenario = *subject.scenario;
  std::string text = scenario.load ? load_text(*scenario.load) + ". " : "";
  if (scenario.until != never) {
    text += fmt::format("The clock stops at {}. ", duration_text(scenario.until));
  }
  if (scenario.priced) text += fmt::format("Rate card {}. ", scenario.rate_card_revision);
  if (!random) return text + "Nothing is random, so the figures are exact.";
  if (subject.runs == 1) {
    return text + fmt::format("Seed {}, run {}: one sample, with no intervals.", subject.seed,
                              subject.first_run);
  }
  return text + fmt::format("Seed {}, {}: counts are means per run, with 95% intervals.",
                            subject.seed, counted(subject.runs, "run"));
}

}  // namespace retrysim
