#pragma once

#include <memory>
#include <vector>

#include "sim/cli/job.hpp"

namespace retrysim::cli {

/// `flags`, followed by those that write out every event.
std::vector<Flag> with_recording_flags(std::vector<Flag> flags);

/// The writers that those flags ask for, as one observer.
class Recorders final : public RunObserver {
 public:
  explicit Recorders(Job& job);

  [[nodiscard]] bool empty() const { return writers_.empty(); }
  void begin_run(const Case& subject, std::uint32_t run) override;
  void observe(const TraceEvent& event) override;
  void finish() override;

 private:
  std::vector<std::unique_ptr<RunObserver>> writers_;
};

}  // namespace retrysim::cli
