#include "sim/world/traffic.hpp"

#include <algorithm>

#include "sim/engine/portable_math.hpp"

namespace retrysim {

Traffic::Traffic(Stage& stage, FlowRunner& runner, std::vector<const Step*> first_steps, Rank rank)
    : stage_(stage),
      runner_(runner),
      load_(stage.scenario.load.value_or(Load{})),
      rank_(rank),
      first_steps_(std::move(first_steps)),
      clients_(load_.form == Load::Form::closed ? load_.clients : 0) {
  double total = 0;
  for (const Workflow& workflow : stage.scenario.workflows) {
    weight_ends_.push_back(total += workflow.weight);
  }
  for (Client& client : clients_) client.traffic = this;
  if (!clients_.empty()) runner.workflow_ended = [this](std::uint32_t client) { think(client); };
}

void Traffic::begin_run() {
  if (load_.form != Load::Form::open) {
    for (std::size_t client = 0; client < clients_.size(); ++client) {
      clients_[client].workflow_id = client;
    }
    stage_.queue.schedule(*this, 0, rank_);
    return;
  }
  arrivals_ = 0;
  enter_phase(0, 0);
  schedule_arrival();
}

[[gnu::flatten]] void Traffic::fire() {
  if (load_.form != Load::Form::open) {
    for (std::uint32_t client = 0; client < load_.clients; ++client) start(client, client);
    return;
  }
  const std::uint64_t id = arrivals_++;
  const double client =
      load_.clients == 1 ? 0 : stage_.run_key.uniform(Purpose::client, id) * load_.clients;
  schedule_arrival();
  start(id, std::min(static_cast<std::uint32_t>(client), load_.clients - 1));
}

void Traffic::start(std::uint64_t workflow_id, std::uint32_t client) {
  const RandomKey draws = stage_.run_key.child(workflow_id);
  std::size_t choice = 0;
  if (first_steps_.size() > 1) {
    const double point = draws.uniform(Purpose::workflow) * weight_ends_.back();
    choice = static_cast<std::size_t>(
        std::upper_bound(weight_ends_.begin(), weight_ends_.end() - 1, point) -
        weight_ends_.begin());
  }
  runner_.start_workflow(*first_steps_[choice], draws, workflow_id, client);
}

void Traffic::enter_phase(std::size_t phase, Nanos start) {
  phase_ = phase;
  if (phase == load_.phases.size()) return;
  const auto& [rate, length] = load_.phases[phase];
  last_arrival_ = phase_start_ = start;
  phase_end_ = saturating_add(start, length);
  arrivals_in_phase_ = 0;
  mean_gap_ = rate.millionths == 0 ? 0 : second / rate.per_second();
}

/// The CPU overlaps independent draws, so a batch costs much less than one at a time.
[[gnu::noinline]] void Traffic::draw_gaps(std::uint64_t first) {
  for (std::size_t i = 0; i < gaps_.size(); ++i) {
    const double draw = stage_.run_key.uniform(Purpose::arrival, phase_ << 40U | (first + i));
    gaps_[i] = to_nanos(-mean_gap_ * portable::log(draw));
  }
}

void Traffic::schedule_arrival() {
  // Poisson arrivals have no memory, so each phase can start afresh.
  for (; phase_ < load_.phases.size(); enter_phase(phase_ + 1, phase_end_)) {
    const Rate rate = load_.phases[phase_].rate;
    if (rate.millionths == 0) continue;
    const std::uint64_t index = arrivals_in_phase_++;
    if (load_.even) {
      last_arrival_ =
          saturate(phase_start_ + Wide{rate.period} * million * index / rate.millionths);
    } else {
      if (index % gaps_.size() == 0) draw_gaps(index);
      last_arrival_ = saturating_add(last_arrival_, gaps_[index % gaps_.size()]);
    }
    if (last_arrival_ < phase_end_) {
      stage_.queue.schedule(*this, last_arrival_, rank_);
      return;
    }
  }
}

void Traffic::think(std::uint32_t client) {
  Client& thinker = clients_[client];
  thinker.workflow_id += load_.clients;
  const Nanos next = saturating_add(
      stage_.now(), load_.think.sample(stage_.run_key, Purpose::think, thinker.workflow_id));
  if (next < load_.length) stage_.queue.schedule(thinker, next, rank_);
}

void Traffic::Client::fire() {
  traffic->start(workflow_id, static_cast<std::uint32_t>(workflow_id % traffic->load_.clients));
}

}  // namespace retrysim
