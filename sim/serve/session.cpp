#include "sim/serve/session.hpp"

#include <algorithm>

namespace retrysim {
namespace {

using Kind = TraceEvent::Kind;

class Witness final : public Observer {
 public:
  Witness(Observer& log, std::size_t max_events) : log_(log), max_events_(max_events) {}

  void observe(const TraceEvent& event) override {
    history.observe(event);
    const bool ends_own_call = event.kind == Kind::call_ended && event.made_by == nullptr;
    if (!ends_own_call) log_.observe(event);
    if (!events || (ends_own_call && !event.succeeded && !event.cut)) return;
    if (event.kind == Kind::attempt_began && event.made_by == nullptr) insert_wait(*events, event);
    events->push_back(event);
    if (events->size() > max_events_) events.reset();
  }

  CallHistory history;
  std::optional<std::vector<TraceEvent>> events{std::in_place};

 private:
  /// A wait is known only once it is over, but belongs after the attempt that led to it.
  static void insert_wait(std::vector<TraceEvent>& story, const TraceEvent& began) {
    const auto ended = std::find_if(story.begin(), story.end(), [&](const TraceEvent& event) {
      return event.kind == Kind::attempt_ended && event.call_id == began.call_id &&
             event.attempt + 1 == began.attempt;
    });
    if (ended == story.end()) return;
    TraceEvent retry = *ended;
    retry.kind = Kind::retry;
    retry.wait = began.at - ended->at;
    retry.reason = WaitReason::rule;
    story.insert(ended + 1, retry);
  }

  Observer& log_;
  std::size_t max_events_;
};

}  // namespace

bool Session::is_whole(bool has_command) const {
  const auto usual = has_command ? ServerRecord::End::command_ended : ServerRecord::End::signal;
  return record.end == usual && record.turned_away == 0;
}

Session run_session(const SessionPlan& plan, Observer& log) {
  Witness witness(log, plan.max_events);
  LiveWorld world(plan.served, witness);
  Session session{.record = serve_http(world, *plan.served.scenario, plan.server)};
  session.seen = observe_session(world.finish(), *plan.written, world.guesses());
  session.calls = witness.history.calls();
  session.events = std::move(witness.events);
  if (plan.policy) {
    session.departures =
        departures(session.calls, world.payloads(),
                   {*plan.policy, plan.tolerance, session.is_whole(!plan.server.command.empty())});
  }
  return session;
}

}  // namespace retrysim
