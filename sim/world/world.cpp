#include "sim/world/world.hpp"

#include <algorithm>

#include "sim/world/cast.hpp"
#include "sim/world/traffic.hpp"

namespace retrysim {

struct World::Parts {
  Parts(const Scenario& scenario, const Policy& policy)
      : stage(scenario),
        cast(stage, policy),
        traffic(stage, cast.runner(), cast.first_steps(), cast.arrival_rank()) {}

  Stage stage;
  Cast cast;
  Traffic traffic;
};

World::World(const Scenario& scenario, const Policy& policy)
    : parts_(std::make_unique<Parts>(scenario, policy)) {}
World::~World() = default;

const CountLayout& World::layout() const { return parts_->stage.layout; }

const std::vector<Wide>& World::last_counts() const { return parts_->stage.counts.values(); }

void World::run(std::uint64_t seed, std::uint32_t run, Tally& tally, const Hooks& hooks) {
  auto& [stage, cast, traffic] = *parts_;
  stage.begin_run(RandomKey(seed).child(run), tally, hooks);
  cast.begin_run();
  traffic.begin_run();

  const Nanos until = stage.scenario.until;
  const Nanos load_end = hooks.progress != nullptr && stage.scenario.load
                             ? std::min(stage.scenario.load->end(), until)
                             : 0;
  EventQueue& queue = stage.queue;
  for (Nanos next = queue.next_time(); next <= until && next != never; next = queue.next_time()) {
    queue.set_prefetching(stage.memory.exceeds_cache());
    queue.run_through(std::min(stage.sampler.next_slice(next), until));
    if (next < load_end) {
      (*hooks.progress)(static_cast<double>(next) / static_cast<double>(load_end));
    }
  }

  const bool all_done = queue.next_time() == never && stage.flows.all_released();
  if (until != never && !all_done) queue.advance_to(until);
  stage.sampler.end_run(queue.now());
  cast.end_run(until != never ? Cut::clock_stopped : Cut::never_ends);
  tally.add_run(run, stage.counts.values());
}

}  // namespace retrysim
