#include "sim/analysis/sample_workflow.hpp"

#include <map>

#include "sim/analysis/experiment.hpp"

namespace retrysim {
namespace {

constexpr std::size_t max_events_searched = 500'000;
constexpr std::size_t max_events_kept = 400;

struct Watcher final : Observer {
  void observe(const TraceEvent& event) override {
    if (++seen > max_events_searched) throw StopObserving();
    watch(event);
  }

  std::function<void(const TraceEvent&)> watch;
  std::size_t seen = 0;
};

}  // namespace

SampleWorkflow sample_workflow(const Summary& summary) {
  SampleWorkflow sample{
      .run = summary[summary.value("duplicate_effects") > 0 ? "duplicate_effects" : "attempts"]
                 .worst_run,
      .events = {}};
  std::map<std::uint64_t, std::size_t> interest;
  Watcher ranking;
  ranking.watch = [&](const TraceEvent& event) {
    if (event.kind == TraceEvent::Kind::attempt_ended && event.cut != Cut::clock_stopped) {
      interest[event.workflow_id] += event.result.ok() ? 1 : 2;
    }
    if (event.duplicate) interest[event.workflow_id] += max_events_searched;
  };
  observe_run(summary.subject, sample.run, ranking);
  const auto chosen =
      std::max_element(interest.begin(), interest.end(),
                       [](const auto& a, const auto& b) { return a.second < b.second; });
  const std::uint64_t workflow_id = chosen != interest.end() ? chosen->first : 0;

  bool has_ended = false;
  Watcher keeping;
  keeping.watch = [&](const TraceEvent& event) {
    if (event.workflow_id != workflow_id) return;
    if (sample.events.size() == max_events_kept) throw StopObserving();
    has_ended = has_ended || event.kind == TraceEvent::Kind::workflow_ended;
    sample.events.push_back(event);
  };
  observe_run(summary.subject, sample.run, keeping);
  sample.is_cut = !has_ended;
  return sample;
}

}  // namespace retrysim
