#include "sim/analysis/experiment.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <map>
#include <mutex>
#include <thread>

#include "sim/engine/errors.hpp"
#include "sim/world/world.hpp"

namespace retrysim {
namespace {

/// A world for one case, kept while a thread's tasks belong to that case.
class Player {
 public:
  explicit Player(const Case& subject)
      : subject_(subject),
        world_(*subject.scenario, *subject.policy),
        pinned_({subject.pin_jitter.value_or(0)}) {}

  [[nodiscard]] bool plays(const Case& subject) const { return &subject == &subject_; }
  [[nodiscard]] Tally new_tally() const { return Tally(world_.layout()); }

  void play(std::uint32_t run, Tally& tally, Hooks hooks) {
    if (subject_.pin_jitter) hooks.jitter = &pinned_;
    try {
      world_.run(subject_.seed, run, tally, hooks);
    } catch (const JobError& error) {
      fail(run, error.what());
    } catch (const std::bad_alloc&) {
      fail(run,
           "the calls in flight filled the memory (the limit is 768 MB, about a million calls): "
           "work arrives faster than it ends. "
           "Bound the dependency's queue, give the policy a timeout, or lower the load");
    }
  }

 private:
  [[noreturn]] void fail(std::uint32_t run, const std::string& cause) const {
    throw JobError(subject_.scenario->name + " under " + subject_.policy->name + ", run " +
                   std::to_string(run) + ": " + cause);
  }
  const Case& subject_;
  World world_;
  FixedJitter pinned_;
};

class TaskList {
 public:
  TaskList(const std::vector<Case>& cases, const std::vector<Task>& tasks,
           const RunOptions& options, const std::function<void(std::size_t, Tally)>& done)
      : cases_(cases), tasks_(tasks), options_(options), done_(done) {}

  /// Takes tasks until none is left. Only the calling thread reports progress.
  void work(bool reports) {
    std::optional<Player> player;
    for (std::size_t index = next_++; index < first_failed_ && index < tasks_.size();
         index = next_++) {
      try {
        const Case& subject = cases_[tasks_[index].subject];
        if (!player || !player->plays(subject)) player.emplace(subject);
        done_(index, play(*player, tasks_[index], reports && options_.progress));
      } catch (...) {
        const std::scoped_lock lock(mutex_);
        if (index < first_failed_) {
          first_failed_ = index;
          failure_ = std::current_exception();
        }
      }
      ++finished_;
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  Tally play(Player& player, const Task& task, bool reports) {
    const Case& subject = cases_[task.subject];
    const auto boundary = [&](std::uint64_t group) {
      return subject.first_run +
             static_cast<std::uint32_t>(group * subject.runs / group_count(subject));
    };
    const std::uint32_t first = boundary(task.group);
    const std::uint32_t end = boundary(task.group + 1);
    std::uint32_t run = first;
    const std::function<void(double)> progress = [&](double of_run) {
      report((run - first + of_run) / (end - first));
    };
    Tally tally = player.new_tally();
    for (; run < end; ++run) {
      if (options_.observer != nullptr) options_.observer->begin_run(subject, run);
      if (reports) progress(0);
      player.play(run, tally,
                  {.observer = options_.observer, .progress = reports ? &progress : nullptr});
    }
    return tally;
  }

  void report(double of_task) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_report_ < std::chrono::milliseconds(100)) return;
    last_report_ = now;
    options_.progress((static_cast<double>(finished_) + of_task) /
                      static_cast<double>(tasks_.size()));
  }

  const std::vector<Case>& cases_;
  const std::vector<Task>& tasks_;
  const RunOptions& options_;
  const std::function<void(std::size_t, Tally)>& done_;
  std::atomic<std::size_t> next_ = 0;
  std::atomic<std::size_t> finished_ = 0;
  std::atomic<std::size_t> first_failed_ = std::numeric_limits<std::size_t>::max();
  std::mutex mutex_;
  std::exception_ptr failure_;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
};

}  // namespace

std::uint32_t group_count(const Case& subject) { return std::min(subject.runs, 32U); }

std::vector<Task> tasks_of(const std::vector<Case>& cases) {
  std::vector<Task> tasks;
  for (std::size_t subject = 0; subject < cases.size(); ++subject) {
    for (std::uint32_t group = 0; group < group_count(cases[subject]); ++group) {
      tasks.push_back({subject, group});
    }
  }
  return tasks;
}

void run_tasks(const std::vector<Case>& cases, const std::vector<Task>& tasks,
               const RunOptions& options, const std::function<void(std::size_t, Tally)>& done) {
  TaskList list(cases, tasks, options, done);
  const std::size_t jobs = options.jobs != 0 ? options.jobs : std::thread::hardware_concurrency();
  std::vector<std::future<void>> helpers;
  for (std::size_t i = 1; i < std::min(jobs, tasks.size()) && options.observer == nullptr; ++i) {
    helpers.push_back(std::async(std::launch::async, [&list] { list.work(false); }));
  }
  list.work(true);
  helpers.clear();
  list.rethrow();
}

std::vector<Summary> run_cases(const std::vector<Case>& cases, const RunOptions& options) {
  std::map<const Scenario*, std::shared_ptr<const std::vector<Metric>>> metrics;
  for (const Case& subject : cases) {
    if (subject.runs == 0 || subject.policy->layers.empty()) {
      throw InputError("a case needs at least one run, and its policy at least one layer");
    }
    auto& known = metrics[subject.scenario.get()];
    if (!known) known = std::make_shared<const std::vector<Metric>>(metrics_of(*subject.scenario));
  }
  const std::vector<Task> tasks = tasks_of(cases);
  std::vector<Summary> summaries(cases.size());
  std::vector<std::map<std::uint32_t, Tally>> finished(cases.size());
  std::mutex mutex;
  // A case is summarized as soon as it is complete, so that few tallies exist at any time.
  run_tasks(cases, tasks, options, [&](std::size_t task, Tally tally) {
    const std::size_t index = tasks[task].subject;
    {
      const std::scoped_lock lock(mutex);
      finished[index].emplace(tasks[task].group, std::move(tally));
      if (finished[index].size() < group_count(cases[index])) return;
    }
    std::vector<Tally> groups;
    for (auto& [group, part] : finished[index]) groups.push_back(std::move(part));
    finished[index].clear();
    summaries[index] = summarize(cases[index], metrics.at(cases[index].scenario.get()), groups);
    if (!options.keep_charts) {
      std::tie(summaries[index].series, summaries[index].latencies) =
          std::pair(Series(), std::vector<Histogram::Bucket>());
    }
  });
  return summaries;
}

bool observe_run(const Case& subject, std::uint32_t run, Observer& observer) {
  Player player(subject);
  Tally tally = player.new_tally();
  try {
    player.play(run, tally, {.observer = &observer});
  } catch (const StopObserving&) {
    return false;
  }
  return true;
}

std::optional<std::vector<TraceEvent>> trace_run(const Case& subject, std::uint32_t run,
                                                 std::size_t max_events) {
  struct Recorder final : Observer {
    void observe(const TraceEvent& event) override {
      if (events.size() == limit) throw StopObserving();
      events.push_back(event);
    }
    std::size_t limit = 0;
    std::vector<TraceEvent> events;
  } recorder;
  recorder.limit = max_events;
  if (!observe_run(subject, run, recorder)) return std::nullopt;
  return std::move(recorder.events);
}

}  // namespace retrysim
