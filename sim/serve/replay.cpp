#include "sim/serve/replay.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "sim/serve/http_messages.hpp"
#include "sim/world/world.hpp"

namespace retrysim {
namespace {

/// Two draws in turn. A wait that depends on the draw before it has its extremes where they differ.
class AlternatingJitter final : public JitterSource {
 public:
  explicit AlternatingJitter(std::array<double, 2> draws) : draws_(draws) {}

  double draw(const Call& call, const LayerSettings& /*layer*/) override {
    return draws_[call.jitter_draws % 2];
  }

 private:
  std::array<double, 2> draws_;
};

class RecordedOutcomes final : public OutcomeSource {
 public:
  RecordedOutcomes(const std::vector<PastCall>& calls, const Workflow& workflow, Nanos patience)
      : calls_(calls), workflow_(workflow), patience_(patience), made_(calls.size()) {}

  const Outcome* choose(const CallSpec& call, Nanos /*now*/) override {
    const auto index = static_cast<std::size_t>(&call - workflow_.calls.data());
    if (made_[index] == calls_[index].attempts.size()) return &canned::success;
    const PastAttempt& attempt = calls_[index].attempts[made_[index]++];
    Outcome& outcome = outcomes_.emplace_back();
    outcome.latency = Distribution::constant(
        saturating_add(attempt.end - attempt.start, attempt.cut ? patience_ : 0));
    if (attempt.cut) return &outcome;
    const Result seen = over_http(attempt.result);
    if (seen.ending == Ending::reset) {
      outcome.fault = Fault::reset;
    } else {
      outcome.status = seen.status;
      outcome.retry_after = seen.retry_after;
      outcome.text.code = seen.code();
    }
    return &outcome;
  }

 private:
  const std::vector<PastCall>& calls_;
  const Workflow& workflow_;
  Nanos patience_;
  std::vector<std::size_t> made_;
  std::deque<Outcome> outcomes_;
};

/// The pauses between calls are kept, since breakers and budgets recover in them.
Scenario scenario_of(const std::vector<PastCall>& calls,
                     const std::vector<std::uint64_t>& payloads) {
  Scenario scenario{.workflows = {Workflow{}}};
  Nanos last_end = 0;
  for (std::size_t index = 0; index < calls.size(); ++index) {
    const PastCall& call = calls[index];
    const std::size_t to = call.spec->to;
    scenario.dependencies.resize(std::max(scenario.dependencies.size(), to + 1));
    const Nanos pause = std::max<Nanos>(0, call.attempts[0].start - last_end);
    scenario.workflows[0].calls.push_back({.to = to,
                                           .write = call.spec->write,
                                           .after = Distribution::constant(pause),
                                           .payload = std::to_string(payloads[index])});
    last_end = std::max(last_end, call.attempts.back().end);
  }
  return scenario;
}

}  // namespace

std::vector<std::vector<PastCall>> replay(const std::vector<PastCall>& calls,
                                          const std::vector<std::uint64_t>& payloads,
                                          const Policy& policy, Nanos patience) {
  if (calls.empty()) return {};
  const Scenario scenario = scenario_of(calls, payloads);
  World world(scenario, policy);
  std::vector<std::vector<PastCall>> histories;
  for (const std::array<double, 2> draws : {std::array{0.0, 0.0}, {1, 1}, {0, 1}, {1, 0}}) {
    CallHistory history;
    AlternatingJitter jitter(draws);
    RecordedOutcomes outcomes(calls, scenario.workflows[0], patience);
    Tally tally(world.layout());
    world.run(1, 1, tally, {.observer = &history, .jitter = &jitter, .outcomes = &outcomes});
    for (PastCall& call : histories.emplace_back(history.calls())) {
      call.spec = nullptr;
      for (PastAttempt& attempt : call.attempts) attempt.result.text = nullptr;
    }
  }
  return histories;
}

}  // namespace retrysim
