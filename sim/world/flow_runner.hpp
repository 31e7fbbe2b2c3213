#pragma once

#include <functional>

#include "sim/world/stage.hpp"

namespace retrysim {

/// Makes the calls of workflows and of servers, one after another, and follows `on_failure`.
class FlowRunner {
 public:
  explicit FlowRunner(Stage& stage) : stage_(stage) {}

  void start_workflow(const Step& first, RandomKey draws, std::uint64_t workflow_id,
                      std::uint32_t client);
  void start_downstream(const Step& first, Request& request);

  /// Counts the calls and workflows that are still open when the run ends.
  void end_run(Cut why);

  /// Told the client of each workflow that ends, if set.
  std::function<void(std::uint32_t)> workflow_ended;

 private:
  friend struct Flow;
  friend struct Pause;
  friend struct Shared;

  Flow& open_flow(const Step& first, RandomKey draws, Shared* shared, std::uint32_t client);
  void approach_call(Flow& flow, bool may_begin_at_once);
  void begin_call(Flow& flow);
  void prepare_shared_call(Flow& flow);
  void end_call(Flow& flow, const Result& result);
  void handle_failure(Flow& flow, const Result& failure);
  void begin_fallback(Flow& flow);
  void advance(Flow& flow, const Result& last);
  void end_flow(Flow& flow, const Result& last, bool stopped);
  void end_workflow(Flow& root, std::optional<Cut> cut);
  void interrupt(Flow& root, Cut why);
  void cancel_pause(Pause& pause);

  Stage& stage_;
};

}  // namespace retrysim
