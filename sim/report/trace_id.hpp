#pragma once

#include <array>
#include <cstdint>

#include "sim/analysis/study.hpp"

namespace retrysim {

/// Gives each workflow of a run the id that its log records and its trace share.
class TraceIds {
 public:
  TraceIds() = default;
  TraceIds(const Case& subject, std::uint32_t run)
      : run_(RandomKey(subject.seed)
                 .child(hash_text(subject.scenario->name))
                 .child(hash_text(subject.policy->name))
                 .child(run)) {}

  /// 128 bits, never all zero.
  [[nodiscard]] std::array<std::uint64_t, 2> trace(std::uint64_t workflow_id) const {
    const RandomKey workflow = run_.child(workflow_id);
    return {workflow.bits(), workflow.child(0).bits() | 1U};
  }

  /// Never zero. Call 0 is the workflow itself, and attempt 0 the call itself.
  [[nodiscard]] std::uint64_t span(std::uint64_t workflow_id, std::uint64_t call_id = 0,
                                   std::uint32_t attempt = 0) const {
    return run_.child(workflow_id).child(call_id + 1).child(attempt).bits() | 1U;
  }

 private:
  RandomKey run_;
};

}  // namespace retrysim
