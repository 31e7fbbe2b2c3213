// The only part of `serve` that touches the world's records.
#include "sim/serve/live_world.hpp"

#include <deque>
#include <map>
#include <unordered_map>
#include <utility>

#include "sim/world/cast.hpp"
#include "sim/world/flow_recorder.hpp"

namespace retrysim {
namespace {

struct LiveCall {
  Flow flow;
  bool succeeded = false;
  bool cut_off = false;
};

}  // namespace

class LiveWorld::Parts {
 public:
  Parts(const Case& subject, Observer& observer)
      : stage(*subject.scenario),
        subject_(subject),
        cast_(stage, *subject.policy),
        tally_(stage.layout) {
    stage.begin_run(RandomKey(subject.seed).child(subject.first_run), tally_,
                    {.observer = &observer});
    cast_.begin_run();
    for (const Step* step = cast_.first_steps()[0]; step != nullptr; step = step->next) {
      steps_[{step->spec->to, step->spec->write, 0}] = *step;
    }
    // All clients are one workflow, so they share the ledger and the servers' keys.
    shared_ = stage.open_shared(0, cast_.first_steps()[0]->program);
  }

  Ticket send(const Arrival& arrival, Answer&& answer) {
    const Step& step = step_for(arrival);
    LiveCall& call = call_for(arrival, step);
    call.flow.step = &step;
    wrote_ = wrote_ || arrival.write;
    const Ticket ticket = ++requests;
    Attempt& attempt =
        open_.try_emplace(ticket, *this, ticket, call, std::move(answer)).first->second;
    step.dependency->start(attempt, call.flow, arrival.write ? arrival.key : no_key);
    return ticket;
  }

  void leave(Ticket ticket, Cut why) {
    const auto found = open_.find(ticket);
    if (found == open_.end()) return;
    Attempt& attempt = found->second;
    attempt.call.cut_off = why == Cut::clock_stopped;
    attempt.work->cancel(attempt.call.succeeded && why == Cut::timeout ? Cut::hedge_lost : why);
    last_end_ = stage.now();
    open_.erase(found);
  }

  void run_through(Nanos time) {
    EventQueue& queue = stage.queue;
    for (Nanos next = queue.next_time(); next <= time && next != never; next = queue.next_time()) {
      queue.run_through(std::min(stage.sampler.next_slice(next), time));
    }
  }

  Summary finish() {
    while (!open_.empty()) leave(open_.begin()->first, Cut::clock_stopped);
    for (const LiveCall& call : calls_) {
      if (call.succeeded) continue;
      record_call_ended(stage, call.flow, {.ending = Ending::timeout},
                        call.cut_off ? std::optional(Cut::clock_stopped) : std::nullopt);
    }
    run_through(never);
    stage.sampler.end_run(stage.now());
    cast_.end_run(Cut::never_ends);
    stage.counts[Count::elapsed] = last_end_;
    tally_.add_run(subject_.first_run, stage.counts.values());

    // A client that only read has shown nothing about duplicates, so they must be null and not 0.
    Scenario played = stage.scenario;
    for (CallSpec& call : played.workflows[0].calls) call.write = wrote_;
    return summarize(subject_, std::make_shared<const std::vector<Metric>>(metrics_of(played)),
                     {tally_});
  }

  Stage stage;
  std::uint64_t requests = 0;
  Guesses guesses;
  std::vector<std::uint64_t> payloads;

 private:
  struct Attempt final : Caller {
    Attempt(Parts& owner, Ticket number, LiveCall& of, Answer to)
        : parts(owner), ticket(number), call(of), reply(std::move(to)) {}
    void answer(const Result& result) override { parts.answered(*this, result); }

    Parts& parts;
    Ticket ticket;
    LiveCall& call;
    Answer reply;
  };

  void answered(Attempt& attempt, const Result& result) {
    if (result.ok() && !std::exchange(attempt.call.succeeded, true)) {
      record_call_ended(stage, attempt.call.flow, result, {});
    }
    last_end_ = stage.now();
    const Answer reply = std::move(attempt.reply);
    open_.erase(Ticket{attempt.ticket});
    reply(result);
  }

  /// A server reads a request's payload from its step, and only to compare it with its key's.
  const Step& step_for(const Arrival& arrival) {
    const Step& plain = steps_.at({arrival.dependency, arrival.write, 0});
    if (!arrival.write || arrival.key == no_key) return plain;
    const std::uint64_t payload = arrival.payload | 1U;
    Step& step = steps_.try_emplace({arrival.dependency, true, payload}, plain).first->second;
    step.payload = payload;
    return step;
  }

  LiveCall& call_for(const Arrival& arrival, const Step& step) {
    const std::uint64_t intent = combine(arrival.label.value_or(arrival.payload),
                                         arrival.dependency * 2 + (arrival.write ? 1 : 0));
    LiveCall*& call = by_intent_[intent];
    const bool is_new = call == nullptr;
    if (is_new || call->succeeded) {
      call = &begin_call(step, intent);
      payloads.push_back(arrival.payload);
    }
    guesses.intents += is_new ? 1 : 0;
    if (arrival.label) return *call;
    guesses.repeats += is_new ? 0 : 1;
    const LiveCall* before = std::exchange(by_endpoint_[arrival.endpoint], call);
    guesses.variants += is_new && before != nullptr && !before->succeeded ? 1 : 0;
    return *call;
  }

  LiveCall& begin_call(const Step& step, std::uint64_t intent) {
    // The draws of the call at this place in a simulated workflow, so a seed means the same here.
    const RandomKey draws = stage.run_key.child(0).child(std::uint64_t{calls_.size()} << 32U);
    LiveCall& call = calls_.emplace_back();
    Flow& flow = call.flow;
    flow.step = &step;
    flow.shared = shared_;
    flow.draws = draws;
    flow.write = step.spec->write;
    flow.intent = intent;
    flow.call_started = stage.now();
    flow.call_id = ++stage.calls_begun;
    record_call_began(stage, flow);
    return call;
  }

  const Case& subject_;
  Cast cast_;
  Tally tally_;
  Shared* shared_ = nullptr;
  std::map<std::tuple<std::size_t, bool, std::uint64_t>, Step> steps_;
  std::deque<LiveCall> calls_;
  std::unordered_map<std::uint64_t, LiveCall*> by_intent_;
  std::unordered_map<std::uint64_t, LiveCall*> by_endpoint_;  // the latest call to each
  std::map<Ticket, Attempt> open_;
  Nanos last_end_ = 0;
  bool wrote_ = false;
};

LiveWorld::LiveWorld(const Case& subject, Observer& observer)
    : parts_(std::make_unique<Parts>(subject, observer)) {}
LiveWorld::~LiveWorld() = default;

LiveWorld::Ticket LiveWorld::send(const Arrival& arrival, Answer answer) {
  return parts_->send(arrival, std::move(answer));
}
void LiveWorld::leave(Ticket ticket) { parts_->leave(ticket, Cut::timeout); }
Nanos LiveWorld::next_time() { return parts_->stage.queue.next_time(); }
Summary LiveWorld::finish() { return parts_->finish(); }
std::uint64_t LiveWorld::requests() const { return parts_->requests; }
const std::vector<std::uint64_t>& LiveWorld::payloads() const { return parts_->payloads; }
Guesses LiveWorld::guesses() const { return parts_->guesses; }

void LiveWorld::advance_to(Nanos time) {
  if (time < parts_->stage.now()) return;
  parts_->run_through(time);
  parts_->stage.sampler.next_slice(time);
  parts_->stage.queue.advance_to(time);
}

}  // namespace retrysim
