#pragma once

#include <array>
#include <vector>

#include "sim/world/flow_runner.hpp"
#include "sim/world/stage.hpp"

namespace retrysim {

/// Starts workflows as the scenario's load says. Its own timer is the next open arrival, or the
/// start of a herd or closed loop.
class Traffic final : public Event {
 public:
  /// `first_steps` has one entry for each workflow of the scenario.
  Traffic(Stage& stage, FlowRunner& runner, std::vector<const Step*> first_steps, Rank rank);

  void begin_run();
  void fire() override;

 private:
  /// A client of a closed loop. Its timer ends its thinking.
  struct Client final : Event {
    Traffic* traffic = nullptr;
    std::uint64_t workflow_id = 0;
    void fire() override;
  };

  void start(std::uint64_t workflow_id, std::uint32_t client);
  void schedule_arrival();
  void draw_gaps(std::uint64_t first);
  void enter_phase(std::size_t phase, Nanos start);
  void think(std::uint32_t client);

  Stage& stage_;
  FlowRunner& runner_;
  const Load load_;
  Rank rank_;
  std::vector<const Step*> first_steps_;
  std::vector<double> weight_ends_;
  std::vector<Client> clients_;
  std::uint64_t arrivals_ = 0;
  std::size_t phase_ = 0;
  Nanos phase_start_ = 0;
  Nanos phase_end_ = 0;
  std::uint64_t arrivals_in_phase_ = 0;
  Nanos last_arrival_ = 0;
  double mean_gap_ = 0;
  std::array<Nanos, 32> gaps_{};
};

}  // namespace retrysim
