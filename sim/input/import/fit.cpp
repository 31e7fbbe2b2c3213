// A load, and a mix of calls, from all the attempts in a file.
#include <fmt/core.h>

#include <algorithm>

#include "sim/input/import/dependency_fit.hpp"
#include "sim/input/import/periods.hpp"
#include "sim/input/import/recent.hpp"
#include "sim/input/import/scenario_makers.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

constexpr std::size_t max_slices = 600;
constexpr std::size_t max_fitted_dependencies = 500;

std::string rate_text(double calls, double nanos) {
  const double per_second = calls / nanos * 1e9;
  if (per_second >= 1000 || calls == 0) return fmt::format("{:.0f}/s", per_second);
  if (per_second >= 0.1) return fmt::format("{:.4g}/s", per_second);
  return fmt::format("{}/{}", calls, duration_json(to_nanos(nanos)).text);
}

struct CallMix {
  std::uint64_t calls = 0;
  std::uint64_t with_tokens = 0;
  std::uint64_t input_tokens = 0;
  std::uint64_t output_tokens = 0;
};

struct Target {
  DependencyFit answers;
  CallMix reads;
  CallMix writes;
  std::uint64_t unsent = 0;  // calls, which may not say whether they were writes
};

class FitMaker final : public ScenarioMaker {
 public:
  void add(const Attempt& attempt) override {
    // A client span around other client spans is their call, and ends after them. Counting its
    // success too would dilute their failures.
    if (!attempt.span.empty() && parents_.take(attempt.span)) return;
    if (!attempt.parent_span.empty()) parents_.add(attempt.parent_span);
    has_whole_seconds_ = has_whole_seconds_ && attempt.has_whole_seconds;
    if (attempts_++ == 0) is_timed_ = attempt.start.has_value();
    if (is_timed_ != attempt.start.has_value()) {
      throw_mistake(attempt.where,
                    R"(some attempts have a time and others do not; give each a "start_ms" or a )"
                    R"("timestamp" in ISO 8601)");
    }
    const std::int64_t slice = attempt.start.value_or(0) / slicing_.width;
    arrivals_[slice] += attempt.is_retry ? 0 : 1;
    Target& target = targets_[attempt.dependency];
    if (targets_.size() > max_fitted_dependencies) {
      throw_mistake(attempt.where,
                    fmt::format("a fit may have {} dependencies; remove the attempts "
                                "to others",
                                max_fitted_dependencies));
    }
    if (attempt.observed.end == Observed::End::unsent) {
      target.unsent += attempt.is_retry ? 0 : 1;
    } else {
      target.answers.add(attempt, slice);
      count(attempt, attempt.write ? target.writes : target.reads);
    }
    while (arrivals_.size() > max_slices) widen_slices();
  }

  Json finish(const Location& file, Remarks& remarks) override {
    // Otherwise the ticks of a coarse clock would look like bursts.
    while (has_whole_seconds_ && slicing_.width < second) widen_slices();
    slicing_.origin = arrivals_.begin()->first;
    Json dependencies = Json::object();
    Json workflows = Json::array();
    for (const auto& [name, target] : targets_) {
      const bool written = target.writes.calls > 0;
      dependencies.set(name, target.answers.dependency(name, slicing_, written, file, remarks));
      add_workflows(name, target, workflows);
      if (written) remark_on_writes(file, remarks);
    }
    if (workflows.items.empty()) {
      throw_mistake(file, "every attempt here is a retry; a fit needs the first attempts too");
    }
    Json scenario = Json::object({{"description", fmt::format("Fitted to {} attempts.", attempts_)},
                                  {"dependencies", dependencies}});
    if (workflows.items.size() == 1) {
      scenario.set("calls", workflows.items[0]["calls"]);
    } else {
      scenario.set("workflows", workflows);
      remarks.not_simulated(file,
                            "the order of calls in a workflow; here each arrives on its own, "
                            "in a mix that does not change");
    }
    if (is_timed_) {
      scenario.set("load", load());
      remarks.assumed(file,
                      R"(one client makes all calls; set "clients" in "load", since each has )"
                      "its own breakers and budgets");
    } else {
      remarks.not_simulated(file, R"(the load and changes over time, as no attempt has a )"
                                  R"("start_ms" or a "timestamp"; each run is one call)");
    }
    remarks.not_simulated(file, R"(the effect of retries on a dependency; add "capacity" or )"
                                R"("rate_limit" if load caused the failures)");
    return scenario;
  }

 private:
  static void count(const Attempt& attempt, CallMix& mix) {
    mix.calls += attempt.is_retry ? 0 : 1;
    // Failed attempts often report no usage, which would make a call look cheaper.
    if (attempt.input_tokens + attempt.output_tokens == 0) return;
    ++mix.with_tokens;
    mix.input_tokens += attempt.input_tokens;
    mix.output_tokens += attempt.output_tokens;
  }

  /// Widths go 1ms, 5ms, 10ms, 50ms and so on: round, and each a multiple of the last.
  void widen_slices() {
    const std::int64_t factor = ++widenings_ % 2 == 1 ? 5 : 2;
    slicing_.width *= factor;
    widen(arrivals_, factor, [](std::uint64_t& wide, std::uint64_t narrow) { wide += narrow; });
    for (auto& [name, target] : targets_) target.answers.widen_slices(factor);
  }

  static void add_workflows(const std::string& name, const Target& target, Json& workflows) {
    const bool mostly_writes = target.writes.calls > target.reads.calls;
    for (const bool write : {false, true}) {
      const CallMix& mix = write ? target.writes : target.reads;
      const std::uint64_t calls = mix.calls + (write == mostly_writes ? target.unsent : 0);
      if (calls == 0) continue;
      Json call = Json::object({{"to", name}});
      if (write) call.set("write", Json::from_bool(true));
      if (mix.with_tokens > 0) {
        const auto mean = [&](std::uint64_t total) {
          return Json::from_integer((total + mix.with_tokens / 2) / mix.with_tokens);
        };
        call.set("tokens", Json::object({{"input", mean(mix.input_tokens)},
                                         {"output", mean(mix.output_tokens)}}));
      }
      workflows.items.push_back(Json::object({{"name", (write ? "write " : "read ") + name},
                                              {"weight", Json::from_integer(calls)},
                                              {"calls", Json::array({call})}}));
    }
  }

  [[nodiscard]] Json load() const {
    std::vector<Counts> slices;  // calls and length, with each gap as a slice of its own
    std::int64_t end = slicing_.origin;
    for (const auto& [index, calls] : arrivals_) {
      if (calls == 0) continue;
      if (index > end) slices.push_back({0, static_cast<double>(index - end)});
      slices.push_back({static_cast<double>(calls), 1});
      end = index + 1;
    }
    Json phases = Json::array();
    for (const Period period : periods_of_rate(slices)) {
      const Counts sum = sum_of(slices, period);
      const Nanos length = static_cast<Nanos>(sum[1]) * slicing_.width;
      phases.items.push_back(Json::object({{"rate", rate_text(sum[0], static_cast<double>(length))},
                                           {"for", duration_json(length)}}));
    }
    return phases.items.size() == 1 ? phases.items[0] : Json::object({{"phases", phases}});
  }

  std::uint64_t attempts_ = 0;
  bool is_timed_ = false;
  bool has_whole_seconds_ = true;
  RecentKeys parents_;
  Slicing slicing_;
  int widenings_ = 0;
  std::map<std::int64_t, std::uint64_t> arrivals_;  // of calls, in every slice with an attempt
  std::map<std::string, Target> targets_;
};

}  // namespace

std::unique_ptr<ScenarioMaker> fit_maker() { return std::make_unique<FitMaker>(); }

}  // namespace retrysim::importing
