#include "sim/report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

class PolicyFindings {
 public:
  PolicyFindings(const Summary& summary, std::vector<Note>& notes)
      : summary_(summary), notes_(notes) {}

  void add_all() {
    add_writes();
    add_endings();
    add_ceilings();
    add_load();
    if (total("early_retries") > 0) {
      add(Tone::warning, "early_retries",
          fmt::format("sent {} before the server's Retry-After had passed",
                      per_run("early_retries", "retry")));
    }
    if (total("wasted_cost") > 0 && summary_.value("wasted_cost") >= 0.1 * summary_.value("cost")) {
      add(Tone::warning, "wasted_cost",
          fmt::format("spent {} of its cost on requests that gave no result",
                      percent_text(summary_.value("wasted_cost") / summary_.value("cost"))));
    }
  }

 private:
  [[nodiscard]] double total(const std::string& metric) const {
    return summary_.value(metric) * summary_.subject.runs;
  }

  [[nodiscard]] std::string per_run(const std::string& metric, const std::string& noun) const {
    return counted(summary_.value(metric), noun) +
           (summary_.subject.runs > 1 && summary_.random ? " per run" : "");
  }

  /// An exact result is counted once, however many runs repeated it.
  [[nodiscard]] std::string share(double part, const std::string& whole,
                                  const std::string& noun) const {
    const double runs = summary_.random ? summary_.subject.runs : 1;
    return fmt::format("{} of {} {}s", number_text(std::round(part * runs)),
                       number_text(std::round(summary_.value(whole) * runs)), noun);
  }

  template <class Enum, class Names>
  [[nodiscard]] std::pair<Enum, bool> commonest(const std::string& section,
                                                const Names& names) const {
    std::vector<double> counts;
    for (const std::string_view name : names) {
      counts.push_back(summary_.value(section + "." + std::string(name)));
    }
    const bool only = std::count(counts.begin(), counts.end(), 0) + 1 ==
                      static_cast<std::ptrdiff_t>(counts.size());
    return {static_cast<Enum>(std::max_element(counts.begin(), counts.end()) - counts.begin()),
            only};
  }

  void add(Tone tone, const std::string& metric, const std::string& predicate) {
    notes_.push_back({fmt::format("{} {}.", summary_.subject.policy->name, predicate), tone,
                      replay_command(summary_.subject, summary_[metric].worst_run)});
  }

  void add_writes() {
    if (total("duplicate_effects") > 0) {
      const auto [cause, only] = commonest<DuplicateCause>("duplicates", duplicate_cause_names);
      const bool just_twice =
          summary_.value("duplicate_effects") == summary_.value("duplicated_intents");
      add(Tone::bad, "duplicate_effects",
          fmt::format("committed {} in {}: {}{}", just_twice ? "twice" : "twice or more",
                      share(summary_.value("duplicated_intents"), "intents", "write"),
                      only ? "" : "most often, ", duplicate_text(cause)));
    }
    if (total("suppressed_effects") > 0) {
      add(Tone::bad, "suppressed_effects",
          fmt::format("reported success for {} that never committed",
                      share(summary_.value("suppressed_effects"), "intents", "write")));
    }
    if (total("unacknowledged_effects") > 0) {
      add(Tone::warning, "unacknowledged_effects",
          fmt::format("got no success for {} that did commit, so the caller may repeat them",
                      share(summary_.value("unacknowledged_effects"), "intents", "write")));
    }
  }

  void add_endings() {
    const double unfinished = summary_.value("unfinished");
    if (summary_["elapsed_ms"].is_never) {
      add(Tone::bad, "elapsed_ms",
          fmt::format("waits for ever in {}: no timeout or deadline ends the wait",
                      share(unfinished, "calls", "call")));
    }
    const auto [stop, only] = commonest<Stop>("stops", stop_names);
    const std::string stop_metric = "stops." + std::string(name_of(stop));
    std::vector<std::string> parts;
    if (summary_.value(stop_metric) > 0) {
      parts.push_back(
          fmt::format("failed {}, {}because {}",
                      share(summary_.value("calls") - summary_.value("successes") - unfinished,
                            "calls", "call"),
                      only ? "" : "most often ", stop_text(stop)));
    }
    if (unfinished > 0 && !summary_["elapsed_ms"].is_never) {
      parts.push_back(fmt::format(
          "had {} still open when the clock stopped",
          parts.empty() ? share(unfinished, "calls", "call")
                        : number_text(std::round(unfinished *
                                                 (summary_.random ? summary_.subject.runs : 1))) +
                              " more"));
    }
    if (!parts.empty()) {
      add(Tone::plain, "success_rate",
          parts.size() == 1 ? parts[0] : parts[0] + ", and " + parts[1]);
    }
  }

  /// The calls that a stopped workflow never made are in no success rate.
  void add_ceilings() {
    const double on_cost = summary_.value("stops.workflow_cost");
    const double stopped = on_cost + summary_.value("stops.workflow_time");
    if (stopped == 0) return;
    add(Tone::warning, on_cost > 0 ? "stops.workflow_cost" : "stops.workflow_time",
        fmt::format(
            "met a ceiling in {}, whose later calls were never made; {} of workflows succeeded",
            share(stopped, "workflows", "workflow"),
            percent_text(summary_.value("workflow_success_rate"))));
  }

  void add_load() {
    const double collapsed = summary_.value("collapsed_runs");
    if (collapsed > 0) {
      const Estimate& recovery = summary_["recovery_ms"];
      add(Tone::bad, "collapsed_runs",
          fmt::format("had not recovered by the end in {} of {}, although the fault was over{}",
                      number_text(collapsed), counted(summary_.subject.runs, "run"),
                      recovery.value
                          ? "; the others took " + estimate_text(recovery, Unit::milliseconds)
                          : ""));
    }
    const Scenario& scenario = *summary_.subject.scenario;
    std::string worst;
    double factor = scenario.load ? 2 : 6;
    for (std::size_t i = 0; i < summary_.estimates.size(); ++i) {
      if ((*summary_.metrics)[i].key != "amplification" ||
          summary_.estimates[i].value.value_or(0) < factor) {
        continue;
      }
      factor = summary_.estimates[i].value.value_or(0);
      worst = (*summary_.metrics)[i].owner;
    }
    if (!worst.empty()) {
      add(Tone::warning, "dependencies." + worst + ".requests",
          fmt::format("multiplied the requests to {} by {}", worst, number_text(factor)));
    }
  }

  const Summary& summary_;
  std::vector<Note>& notes_;
};

std::vector<std::string> policies_where(const std::vector<const Summary*>& results,
                                        const std::function<bool(const Summary&)>& test) {
  std::vector<std::string> names;
  for (const Summary* summary : results) {
    if (test(*summary)) names.push_back(summary->subject.policy->name);
  }
  return names;
}

bool is_called_with_tokens(const Scenario& scenario, std::size_t dependency) {
  bool found = false;
  for_each_call(scenario, [&](const CallSpec& call) {
    found = found || (call.to == dependency && call.tokens.input + call.tokens.output > 0);
  });
  return found;
}

/// Says how little a clean record proves.
void add_zero_bound(const std::vector<const Summary*>& results, const std::string& event,
                    const std::function<bool(const Summary&)>& is_clean, std::vector<Note>& notes) {
  const auto clean = policies_where(
      results, [&](const Summary& summary) { return summary.random && is_clean(summary); });
  const std::uint32_t runs = results[0]->subject.runs;
  if (clean.empty() || runs == 1) return;
  notes.push_back({fmt::format("{} had no {} in {}: at most {} of runs would have one (95% bound).",
                               joined(clean), event, counted(runs, "run"),
                               percent_text(unseen_event_bound(runs))),
                   Tone::quiet});
}

void add_unfired(const std::vector<const Summary*>& results, std::size_t first, std::size_t count,
                 const std::string& noun, const std::string& owner, std::vector<Note>& notes) {
  for (std::size_t i = 0; i < count;) {
    const auto missed_by = [&](std::size_t outcome) {
      return policies_where(
          results, [&](const Summary& summary) { return summary.fired[first + outcome] == 0; });
    };
    const std::vector<std::string> policies = missed_by(i);
    const std::size_t start = i++;
    while (i < count && missed_by(i) == policies) ++i;
    if (policies.empty()) continue;
    const std::string which = i == start + 1 ? fmt::format("{} {}", noun, i)
                                             : fmt::format("{}s {} to {}", noun, start + 1, i);
    const bool everywhere = policies.size() == results.size();
    notes.push_back({fmt::format("{} of {} never fired{}.", which, owner,
                                 everywhere ? "" : " under " + joined(policies)),
                     everywhere ? Tone::warning : Tone::quiet});
  }
}

}  // namespace

std::vector<Note> findings(const std::vector<const Summary*>& results) {
  std::vector<Note> notes;
  for (const Summary* summary : results) PolicyFindings(*summary, notes).add_all();
  std::stable_sort(notes.begin(), notes.end(),
                   [](const Note& a, const Note& b) { return a.tone > b.tone; });
  add_zero_bound(
      results, "duplicate",
      [](const Summary& summary) { return summary["duplicate_effects"].value == 0; }, notes);
  add_zero_bound(
      results, "failed call",
      [](const Summary& summary) { return summary["success_rate"].value == 1; }, notes);
  return notes;
}

std::vector<Note> caveats(const std::vector<const Summary*>& results) {
  std::vector<Note> notes;
  const Scenario& scenario = *results[0]->subject.scenario;
  if (!uses_policy_under_test(scenario)) {
    notes.push_back({R"(Every call has a fixed "policy", so those under test were never used.)",
                     Tone::warning});
  }
  const CountLayout layout(scenario);
  for (std::size_t index = 0; index < scenario.dependencies.size(); ++index) {
    const DependencySpec& dependency = scenario.dependencies[index];
    add_unfired(results, layout.first_outcome(index), dependency.faults.size(), "Fault",
                dependency.name, notes);
    add_unfired(results, layout.first_outcome(index) + dependency.faults.size(),
                dependency.script.size(), "Script step", dependency.name, notes);
    const bool counts_tokens = dependency.price.of_tokens({1'000'000, 1'000'000}) > 0 ||
                               (dependency.rate_limit && dependency.rate_limit->tokens);
    if (counts_tokens && !is_called_with_tokens(scenario, index)) {
      notes.push_back({fmt::format(R"({} prices or limits tokens, but no call to it has "tokens".)",
                                   dependency.name),
                       Tone::warning});
    }
    if (dependency.idempotency || results[0]->value("intents") == 0) continue;
    const auto senders = policies_where(results, [&](const Summary& summary) {
      return summary.value("dependencies." + dependency.name + ".ignored_keys") > 0;
    });
    if (!senders.empty()) {
      notes.push_back({fmt::format(R"({} has no "idempotency", so it ignored the keys of {}.)",
                                   dependency.name, joined(senders)),
                       Tone::warning});
    }
  }
  const auto limited = policies_where(results, [](const Summary& summary) {
    const auto& layers = summary.subject.policy->layers;
    return std::any_of(layers.begin(), layers.end(),
                       [](const LayerSettings& layer) { return layer.max_cost != no_cost_limit; });
  });
  if (!limited.empty() && !scenario.priced) {
    notes.push_back(
        {fmt::format(R"(The scenario has no "rate_card", so "max_cost" does nothing in {}.)",
                     joined(limited)),
         Tone::warning});
  }
  return notes;
}

}  // namespace retrysim
