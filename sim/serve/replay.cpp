#include "sim/serve/replay.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <functional>

#include "sim/serve/http_messages.hpp"
#include "sim/world/world.hpp"

namespace retrysim {
namespace {

/// The jitter for a wait, by its call and the number of attempts before it.
using Draws = std::function<double(std::size_t call, std::size_t attempts)>;

/// One replay. It tells from its own history which call and attempt the world asks about.
class Player final : OutcomeSource, JitterSource {
 public:
  Player(const std::vector<PastCall>& real, Nanos patience, Draws draws)
      : real_(real), patience_(patience), draws_(std::move(draws)) {}

  std::vector<PastCall> play(World& world) && {
    Tally tally(world.layout());
    world.run(1, 1, tally, {.observer = &history_, .jitter = this, .outcomes = this});
    std::vector<PastCall> calls = history_.calls();
    for (PastCall& call : calls) {
      call.spec = nullptr;
      for (PastAttempt& attempt : call.attempts) attempt.result.text = nullptr;
    }
    return calls;
  }

 private:
  [[nodiscard]] std::size_t call() const { return history_.calls().size() - 1; }
  [[nodiscard]] std::size_t attempts() const { return history_.calls().back().attempts.size(); }

  double draw() override { return draws_(call(), attempts()); }

  const Outcome* choose(const ChoicePoint& /*point*/) override {
    if (attempts() > real_[call()].attempts.size()) return &canned::success;
    const PastAttempt& attempt = real_[call()].attempts[attempts() - 1];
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

  const std::vector<PastCall>& real_;
  Nanos patience_;
  Draws draws_;
  CallHistory history_;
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

/// For each real wait, the highest draw that makes the policy wait no longer, by bisection.
std::vector<std::vector<double>> fit_draws(const std::vector<PastCall>& calls,
                                           const Scenario& scenario, Policy policy,
                                           Nanos patience) {
  constexpr unsigned bits = 16;
  std::vector<std::vector<double>> fitted;
  for (const PastCall& call : calls) fitted.emplace_back(call.attempts.size());
  const auto retried = [](const PastCall& call) { return call.attempts.size() > 1; };
  if (!is_random(policy, false) || std::none_of(calls.begin(), calls.end(), retried)) return fitted;

  // All waits are fitted at once, so too high a guess at one must not rule out the next.
  for (LayerSettings& layer : policy.layers) layer.deadline = {};
  World world(scenario, policy);
  for (unsigned bit = 1; bit <= bits; ++bit) {
    const double step = 1.0 / (1U << bit);
    const Draws guess = [&](std::size_t call, std::size_t made) {
      return made < fitted[call].size() ? fitted[call][made] + step : 0;
    };
    const std::vector<PastCall> tried = Player(calls, patience, guess).play(world);
    for (std::size_t call = 0; call < tried.size(); ++call) {
      const std::size_t both_made = std::min(tried[call].attempts.size(), fitted[call].size());
      for (std::size_t i = 1; i < both_made; ++i) {
        if (wait_before(tried[call], i) <= wait_before(calls[call], i)) fitted[call][i] += step;
      }
    }
  }
  return fitted;
}

}  // namespace

Replays replay(const std::vector<PastCall>& calls, const std::vector<std::uint64_t>& payloads,
               const Policy& policy, Nanos patience) {
  Replays replays;
  if (calls.empty()) return replays;
  const Scenario scenario = scenario_of(calls, payloads);
  const auto fitted = fit_draws(calls, scenario, policy, patience);
  World world(scenario, policy);
  for (const double last : {0.0, 1.0}) {
    const Draws closest = [&](std::size_t call, std::size_t made) {
      return made < fitted[call].size() ? fitted[call][made] : last;
    };
    replays.closest.push_back(Player(calls, patience, closest).play(world));
  }
  // A wait that depends on the draw before it has its extremes where the two differ.
  for (const std::array<double, 2> pair : {std::array{0.0, 0.0}, {1, 1}, {0, 1}, {1, 0}}) {
    const Draws in_turn = [&](std::size_t /*call*/, std::size_t made) { return pair[made % 2]; };
    replays.extremes.push_back(Player(calls, patience, in_turn).play(world));
  }
  return replays;
}

}  // namespace retrysim
