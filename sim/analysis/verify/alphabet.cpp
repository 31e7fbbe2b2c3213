#include "sim/analysis/verify/alphabet.hpp"

#include <algorithm>
#include <set>

#include "sim/analysis/bounds.hpp"

namespace retrysim {
namespace {

constexpr Nanos just_after = millisecond;

std::vector<const FailureList*> lists_of(const Scenario& scenario,
                                         const std::vector<const Policy*>& policies) {
  std::vector<const FailureList*> lists;
  for (const Policy* policy : policies) {
    for (const LayerSettings& layer : policy->layers) {
      lists.insert(lists.end(), {&layer.retry_on, &layer.retry_list(true)});
      if (layer.breaker && layer.breaker->counts) lists.push_back(&*layer.breaker->counts);
      for (const auto& item : layer.backoff.base_by_failure) lists.push_back(&item.on);
      if (!layer.retry_budget) continue;
      for (const auto& item : layer.retry_budget->cost_by_failure) lists.push_back(&item.on);
    }
  }
  for_each_call(scenario, [&](const CallSpec& call) {
    for (const FailureCase& item : call.on_failure) {
      if (item.on) lists.push_back(&*item.on);
    }
  });
  return lists;
}

std::vector<bool> matches_of(const std::vector<const FailureList*>& lists, const Result& failure) {
  std::vector<bool> matches;
  for (const FailureList* list : lists) matches.push_back(list->matches(failure));
  return matches;
}

bool obeys_retry_after(const std::vector<const Policy*>& policies, const Result& failure) {
  return std::any_of(policies.begin(), policies.end(), [&](const Policy* policy) {
    return std::any_of(
        policy->layers.begin(), policy->layers.end(), [&](const LayerSettings& layer) {
          return layer.retry_after.mode != RetryAfter::Mode::ignore &&
                 (layer.retry_on.matches(failure) || layer.retry_list(true).matches(failure));
        });
  });
}

/// The latest age at which a failure is still retried after `wait`; negative if there is none.
Nanos last_age_for_retry(const LayerSettings& layer, Nanos wait) {
  const auto [limit, mode] = layer.deadline;
  if (mode == Deadline::Mode::reserve) return limit - saturating_add(wait, layer.timeout);
  return (mode == Deadline::Mode::after_attempt ? limit : limit - wait) - 1;
}

void keep_distinct(std::vector<Nanos>& times, Nanos longest) {
  std::erase_if(times, [longest](Nanos time) { return time < 0 || time > longest; });
  std::sort(times.begin(), times.end());
  times.erase(std::unique(times.begin(), times.end()), times.end());
}

}  // namespace

Alphabet::Alphabet(const Scenario& scenario, const std::vector<const Policy*>& policies,
                   bool commits_matter, bool early_retries_matter, Nanos horizon)
    : retry_afters_{second, never}, commits_matter_(commits_matter), horizon_(horizon) {
  const std::vector<const FailureList*> lists = lists_of(scenario, policies);
  std::set<std::string> codes{""};
  for (const FailureList* list : lists) {
    for (const FailureSet* set : {&list->included, &list->excluded}) {
      codes.insert(set->codes.begin(), set->codes.end());
    }
  }
  std::vector<std::uint16_t> statuses{503, 429, 500, 400,
                                      409};  // the best known stand for their classes
  for (std::uint16_t status = 400; status <= highest_status; ++status) statuses.push_back(status);
  std::set<std::pair<std::vector<bool>, std::vector<bool>>> seen;
  for (const std::string& code : codes) {
    const ResponseText text{code, ""};
    for (const std::uint16_t status : statuses) {
      const Result hinted{.status = status, .retry_after = second, .text = &text};
      const auto [entry, is_new] = seen.emplace(
          matches_of(lists, {.status = status, .text = &text}), matches_of(lists, hinted));
      if (is_new) {
        classes_.push_back({status, code,
                            early_retries_matter || entry->first != entry->second ||
                                obeys_retry_after(policies, hinted)});
      }
    }
  }
  for (const Policy* policy : policies) {
    for (const LayerSettings& layer : policy->layers) {
      retry_afters_.push_back(layer.retry_after.max);
    }
  }
  for (const DependencySpec& dependency : scenario.dependencies) {
    if (!dependency.idempotency || dependency.idempotency->ttl == never) continue;
    // The longer one outlasts the key even after jitter has shortened it.
    const Nanos ttl = dependency.idempotency->ttl;
    retry_afters_.insert(retry_afters_.end(), {ttl, saturate(Wide{ttl} * 1000)});
    slow_failure_times_.push_back(ttl);
  }
  for_each_call(scenario, [&](const CallSpec& call) {
    if (!call.after.is_zero()) pauses_.push_back(call.after.quantile(0.5));
  });
  keep_distinct(pauses_, never);
}

Alphabet::Moments Alphabet::moments_at(const ChoicePoint& point) const {
  Moments moments{.for_success = {}, .for_failure = slow_failure_times_, .times_left = {}};
  Nanos cut = never;
  Nanos longest_wait = 0;
  for (const auto& [layer, call_age, attempt_age, tries] : point.waiting_layers()) {
    if (layer->timeout != never) cut = std::min(cut, layer->timeout - attempt_age);
    if (layer->deadline.cuts_at() != never) cut = std::min(cut, layer->deadline.limit - call_age);
    for (const Nanos timer :
         {layer->hedge_after, layer->breaker ? layer->breaker->slow_after : never}) {
      if (timer == never) continue;
      moments.for_success.push_back(saturating_add(timer, just_after) - attempt_age);
      moments.for_failure.insert(moments.for_failure.end(),
                                 {timer - attempt_age, moments.for_success.back()});
    }
    if (tries >= layer->max_attempts) continue;
    if (layer->retry_budget && layer->retry_budget->window != never) {
      moments.for_failure.push_back(layer->retry_budget->window - 1 -
                                    call_age);  // while the call still earns retries
    }
    const WaitRange wait = wait_ranges(layer->backoff, tries).back();
    longest_wait = std::max(longest_wait, wait.longest);
    if (layer->deadline.limit == never) continue;
    for (const Nanos length : {wait.shortest, wait.longest}) {
      moments.for_failure.push_back(std::max<Nanos>(last_age_for_retry(*layer, length), -1) -
                                    call_age);
    }
    if (layer->retry_after.mode != RetryAfter::Mode::ignore) {
      moments.times_left.push_back(last_age_for_retry(*layer, 0) - call_age);
      moments.for_failure.push_back(
          std::max<Nanos>(last_age_for_retry(*layer, layer->retry_after.max), -1) - call_age);
    }
  }
  moments.for_failure.push_back(cut);
  moments.for_success.push_back(cut);
  if (commits_matter_) {
    // Too late; after the next attempt has begun; and after the whole call.
    const Nanos too_late = saturating_add(cut, just_after);
    moments.for_success.insert(
        moments.for_success.end(),
        {too_late, saturating_add(too_late, longest_wait), saturating_add(horizon_, horizon_)});
    // Just before and just after the next call begins.
    for (const Nanos pause : pauses_) {
      moments.for_success.insert(moments.for_success.end(),
                                 {saturating_add(cut, pause), saturating_add(too_late, pause)});
    }
  }
  keep_distinct(moments.for_failure, std::min(cut, never - 1));
  keep_distinct(moments.for_success, never - 1);
  return moments;
}

std::vector<const Outcome*> Alphabet::outcomes_at(const ChoicePoint& point) {
  const Moments moments = moments_at(point);
  const std::size_t success = classes_.size();
  const std::vector<bool> commit_choices =
      commits_matter_ && point.call().write ? std::vector{false, true} : std::vector{false};
  std::vector<const Outcome*> outcomes{intern(success, Fault::none, true, 0)};
  for (const bool commits : commit_choices) {
    outcomes.push_back(intern(success, commits ? Fault::drop_response : Fault::hang, commits, 0));
  }
  outcomes.push_back(intern(success, Fault::refused, false, 0));
  for (const Nanos latency : moments.for_success) {
    if (latency > 0) outcomes.push_back(intern(success, Fault::none, true, latency));
  }
  for (const Nanos latency : moments.for_failure) {
    std::vector<Nanos> retry_afters = retry_afters_;
    for (const Nanos left : moments.times_left) {
      retry_afters.push_back(std::max<Nanos>(left, -1) - latency);
    }
    keep_distinct(retry_afters, never);
    for (const bool commits : commit_choices) {
      outcomes.push_back(intern(success, Fault::reset, commits, latency));
      for (std::size_t status = 0; status < classes_.size(); ++status) {
        outcomes.push_back(intern(status, Fault::none, commits, latency));
        if (!classes_[status].retry_after_matters) continue;
        for (const Nanos retry_after : retry_afters) {
          outcomes.push_back(intern(status, Fault::none, commits, latency, retry_after));
        }
      }
    }
  }
  return outcomes;
}

std::vector<const Outcome*> Alphabet::slow_failures(Nanos latency) {
  std::vector<const Outcome*> outcomes;
  for (std::size_t status = 0; status < classes_.size(); ++status) {
    outcomes.push_back(intern(status, Fault::none, false, latency));
  }
  for (const Fault fault : {Fault::hang, Fault::reset, Fault::refused}) {
    outcomes.push_back(intern(classes_.size(), fault, false, latency));
  }
  return outcomes;
}

const Outcome* Alphabet::intern(std::size_t status, Fault fault, bool commits, Nanos latency,
                                Nanos retry_after) {
  const auto [entry, is_new] =
      outcomes_.try_emplace({status, fault, commits, latency, retry_after});
  Outcome& outcome = entry->second;
  if (!is_new) return &outcome;
  if (status < classes_.size()) {
    outcome.status = classes_[status].status;
    outcome.text.code = classes_[status].code;
  }
  outcome.fault = fault;
  outcome.retry_after = retry_after;
  if (outcome.commits_writes() != commits) outcome.commits = commits;
  if (latency > 0) outcome.latency = Distribution::constant(latency);
  return &outcome;
}

std::vector<std::string> Alphabet::status_names() const {
  std::vector<std::string> names;
  for (const StatusClass& item : classes_) {
    names.push_back(std::to_string(item.status) + (item.code.empty() ? "" : " " + item.code));
  }
  return names;
}

bool Alphabet::tries_retry_after() const {
  return std::any_of(classes_.begin(), classes_.end(),
                     [](const StatusClass& item) { return item.retry_after_matters; });
}

}  // namespace retrysim
