#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sim/world/scenario.hpp"
#include "sim/world/trace.hpp"

namespace retrysim {

/// The integers that a run produces. Times are `never` where a call that cannot end decides them.
enum class Count : std::uint8_t {
  // Kept for the whole run and for each account.
  calls,
  successes,
  failures,
  attempts,
  cost,
  wasted_cost,
  workflows,
  workflow_successes,
  workflow_time,
  slowest_workflow,
  dearest_workflow,
  // Kept for the whole run only.
  unfinished,
  slowest_call,
  wait,
  early_retries,
  elapsed,
  breaker_trips,
  breaker_rejections,
  breaker_open,
  throttled,
  intents,
  effects,
  duplicated_intents,
  duplicate_effects,
  unacknowledged_effects,
  suppressed_effects,
  wasted_work,
  peak_attempts,
  recovered,
  collapsed,
  recovery,
  end,
};

enum class DependencyCount : std::uint8_t {
  own_calls,
  needed,  // the requests that it would get if every first attempt succeeded
  requests,
  rate_limited,
  shed,
  dropped,
  abandoned,
  work,
  wasted_work,
  peak_queue,
  effects,
  duplicate_effects,
  replays,
  ignored_keys,
  breaker_trips,
  cost,
  wasted_cost,
  end,
};

/// A part of the scenario's own calls that is also counted by itself.
struct Account {
  enum class Kind : std::uint8_t { workflow, turn, tool };
  Kind kind;
  std::string name;
  friend auto operator<=>(const Account&, const Account&) = default;
};

/// Where each count of a scenario stands in one flat list.
class CountLayout {
 public:
  explicit CountLayout(const Scenario& scenario);

  static constexpr std::size_t index(Count count) { return static_cast<std::size_t>(count); }
  static constexpr std::size_t index(Stop stop) {
    return index(Count::end) + static_cast<std::size_t>(stop);
  }
  static constexpr std::size_t index(Disposition disposition) {
    return index(Stop{}) + stop_names.size() + static_cast<std::size_t>(disposition);
  }
  static constexpr std::size_t index(DuplicateCause cause) {
    return index(Disposition{}) + disposition_names.size() + static_cast<std::size_t>(cause);
  }
  static constexpr std::size_t index(std::size_t dependency, DependencyCount count) {
    return index(DuplicateCause{}) + duplicate_cause_names.size() +
           dependency * static_cast<std::size_t>(DependencyCount::end) +
           static_cast<std::size_t>(count);
  }

  /// Each account and its offset, which is added to the index of a Count.
  [[nodiscard]] const std::vector<std::pair<Account, std::size_t>>& accounts() const {
    return accounts_;
  }
  /// The offsets of the accounts that a workflow, or one of its calls, belongs to.
  [[nodiscard]] std::vector<std::size_t> offsets(const Workflow& workflow,
                                                 const CallSpec* call) const;

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Faults and then script steps are numbered through all dependencies, to note which fired.
  [[nodiscard]] std::size_t first_outcome(std::size_t dependency) const {
    return first_outcomes_[dependency];
  }
  [[nodiscard]] std::size_t outcomes() const { return first_outcomes_.back(); }

 private:
  [[nodiscard]] std::vector<Account> accounts_of(const Workflow& workflow,
                                                 const CallSpec* call) const;

  const Scenario* scenario_;
  std::vector<std::pair<Account, std::size_t>> accounts_;
  std::map<Account, std::size_t> offsets_;
  std::vector<std::size_t> first_outcomes_{0};
  std::size_t size_;
};

/// The counts of the run in progress.
class Counts {
 public:
  explicit Counts(std::size_t size) : values_(size) {}

  template <class Name>
  Wide& operator[](Name name) {
    return values_[CountLayout::index(name)];
  }
  Wide& of(std::size_t account, Count count) {
    return values_[account + CountLayout::index(count)];
  }
  Wide& at(std::size_t dependency, DependencyCount count) {
    return values_[CountLayout::index(dependency, count)];
  }

  void clear() { std::fill(values_.begin(), values_.end(), 0); }
  [[nodiscard]] const std::vector<Wide>& values() const { return values_; }

 private:
  std::vector<Wide> values_;
};

inline void raise(Wide& highest, Wide value) {
  if (value > highest) highest = value;
}

}  // namespace retrysim
