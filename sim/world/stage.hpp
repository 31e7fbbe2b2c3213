#pragma once

#include <cstdint>
#include <optional>

#include "sim/engine/pool.hpp"
#include "sim/policy/listener.hpp"
#include "sim/world/hooks.hpp"
#include "sim/world/records.hpp"
#include "sim/world/recovery.hpp"
#include "sim/world/sampler.hpp"
#include "sim/world/tally.hpp"

namespace retrysim {

class Layer;

/// What the parts of a world share: the clock, the records, and the measurements being taken.
class Stage final : public PolicyListener {
 public:
  static constexpr std::uint64_t max_retries_without_an_end = 10'000'000;

  explicit Stage(const Scenario& world);

  void begin_run(RandomKey key, Tally& into, const Hooks& run_hooks);

  [[nodiscard]] Nanos now() const { return queue.now(); }
  [[nodiscard]] bool observed() const { return hooks.observer != nullptr; }
  /// An event at this moment about the call of a flow or a request.
  template <class Record>
  [[nodiscard]] TraceEvent event(TraceEvent::Kind kind, const Record& record) const {
    return {.kind = kind,
            .at = now(),
            .workflow_id = record.shared->workflow_id,
            .call_id = record.call_id,
            .call = record.step->spec,
            .made_by = record.step->made_by};
  }
  void publish(const TraceEvent& event) const { hooks.observer->observe(event); }

  /// Null if nothing in this run needs it.
  Shared* open_shared(std::uint64_t workflow_id, const Program* program);
  void release(Shared* shared) {
    if (shared != nullptr && --shared->users == 0) settle(*shared);
  }
  /// Settles the workflows that the end of the run left open.
  void settle_all();

  void retry_planned(Call& call, const LayerSettings& layer, const Result& failure, Nanos wait,
                     WaitReason reason) override;
  void waited(Call& call, Nanos time) override;
  void rejected(Call& call, const LayerSettings& layer, const Result& rejection) override;
  void breaker_changed(Call& call, const LayerSettings& layer, Breaker::State state) override;

  const Scenario& scenario;
  const CountLayout layout;
  const bool has_writes;
  EventQueue queue;
  Arena memory;
  Pool<Flow> flows{memory};
  Pool<Pause> pauses{memory};
  Pool<Request> requests{memory};
  Counts counts;
  Sampler sampler;
  std::optional<RecoveryMeter> recovery;
  std::vector<const Layer*> layers;
  Tally* tally = nullptr;
  Hooks hooks;
  RandomKey run_key;
  std::uint32_t calls_begun = 0;
  std::uint64_t retries_since_a_call_ended = 0;

 private:
  void settle(Shared& shared);
  [[nodiscard]] TraceEvent layer_event(TraceEvent::Kind kind, const Flow& flow,
                                       const LayerSettings& layer) const;

  Pool<Shared> shared_{memory};
  bool needs_shared_;
};

}  // namespace retrysim
