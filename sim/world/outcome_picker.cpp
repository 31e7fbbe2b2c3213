#include "sim/world/outcome_picker.hpp"

#include <algorithm>

#include "sim/world/choice_point.hpp"

namespace retrysim {

OutcomePicker::OutcomePicker(Stage& stage, std::size_t dependency)
    : stage_(stage),
      spec_(stage.scenario.dependencies[dependency]),
      index_(dependency),
      first_outcome_(stage.layout.first_outcome(dependency)),
      faults_(spec_.faults.begin(), spec_.faults.end()) {
  if (const auto& limit = spec_.rate_limit) limiter_.emplace(*limit);
  std::uint64_t met = 0;
  for (const ScriptStep& step : spec_.script) script_ends_.push_back(met += step.repeat);
}

void OutcomePicker::reset() {
  if (limiter_) limiter_->reset();
  script_position_ = 0;
  if (faults_.empty()) return;
  const RandomKey key = stage_.run_key.child(hash_text(spec_.name));
  for (std::size_t i = 0; i < faults_.size(); ++i) faults_[i].reset(key.child(i));
}

[[gnu::noinline]] bool OutcomePicker::take_from_limiter(RateLimiter& limiter, Request& request) {
  const Tokens tokens = request.step->spec->tokens;
  const Nanos wait = limiter.take(stage_.now(), std::int64_t{tokens.input} + tokens.output);
  if (wait == 0) return true;
  ++stage_.counts.at(index_, DependencyCount::rate_limited);
  request.outcome = wait == never ? &canned::too_large : &canned::rate_limited;
  request.retry_at = wait == never ? 0 : saturating_add(stage_.now(), wait);
  return false;
}

const Outcome& OutcomePicker::pick(const Request& request) {
  if (stage_.hooks.outcomes != nullptr) {
    if (const Outcome* chosen = stage_.hooks.outcomes->choose({stage_, request})) return *chosen;
  }
  std::size_t i = 0;
  for (FaultClock& clock : faults_) {
    const TimedFault& fault = clock.fault();
    if (clock.is_on(stage_.now()) &&
        (fault.probability >= 1 ||
         request.draws.uniform(Purpose::fault, i << 32U | request.number) < fault.probability)) {
      ++stage_.tally->fired[first_outcome_ + i];
      return fault;
    }
    ++i;
  }
  return script_ends_.empty() ? canned::success : next_in_script(request);
}

[[gnu::noinline]] const Outcome& OutcomePicker::next_in_script(const Request& request) {
  std::uint64_t& position = spec_.script_per_call
                                ? request.shared->script_positions[request.draws.bits()]
                                : script_position_;
  const auto end = std::upper_bound(script_ends_.begin(), script_ends_.end() - 1, position++);
  const auto step = static_cast<std::size_t>(end - script_ends_.begin());
  ++stage_.tally->fired[first_outcome_ + faults_.size() + step];
  return spec_.script[step];
}

}  // namespace retrysim
