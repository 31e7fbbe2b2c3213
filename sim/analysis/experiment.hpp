#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <vector>

#include "sim/analysis/summary.hpp"
#include "sim/world/trace.hpp"

namespace retrysim {

/// Watches runs one after another.
class RunObserver : public Observer {
 public:
  virtual void begin_run(const Case& subject, std::uint32_t run) = 0;
  /// For its owner to call after the last run.
  virtual void finish() = 0;
};

struct RunOptions {
  unsigned jobs = 0;  // 0 for one on each core; results do not depend on it
  /// If set, runs are made in order on the calling thread.
  RunObserver* observer = nullptr;
  /// Told the fraction done about ten times a second, on the calling thread.
  std::function<void(double)> progress{};
  /// If false, summaries have no series or latencies, which take most of their memory.
  bool keep_charts = true;
};

/// The runs of a case are split into at most 32 groups. A group is both the unit of work and the
/// sample from which intervals are worked out.
struct Task {
  std::size_t subject;
  std::uint32_t group;
};

std::uint32_t group_count(const Case& subject);
std::vector<Task> tasks_of(const std::vector<Case>& cases);

/// Calls `done` for each task, from any thread and in any order. If tasks throw, the exception of
/// the first of them is passed on.
void run_tasks(const std::vector<Case>& cases, const std::vector<Task>& tasks,
               const RunOptions& options, const std::function<void(std::size_t task, Tally)>& done);

std::vector<Summary> run_cases(const std::vector<Case>& cases, const RunOptions& options = {});

/// Stands for `run_cases` with its options, or for results worked out elsewhere.
using CaseRunner = std::function<std::vector<Summary>(const std::vector<Case>&)>;

/// The events of one run, or none if there are more than `max_events`.
std::optional<std::vector<TraceEvent>> trace_run(const Case& subject, std::uint32_t run,
                                                 std::size_t max_events);

/// Thrown by an observer that has seen enough.
struct StopObserving : std::exception {};

/// Plays one run for an observer alone. False if the observer stopped it.
bool observe_run(const Case& subject, std::uint32_t run, Observer& observer);

}  // namespace retrysim
