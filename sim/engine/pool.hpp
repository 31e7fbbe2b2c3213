#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "sim/engine/errors.hpp"

namespace retrysim {

/// Bounds the records of one run, so a queue that grows without end is an error and not a crash.
class MemoryBudget {
 public:
  static constexpr std::size_t limit_bytes = std::size_t{768} << 20U;

  void take(std::size_t bytes) {
    used_bytes_ += bytes;
    if (used_bytes_ > limit_bytes) {
      throw JobError(
          "calls and requests in flight passed the limit of 768 MB (about 1.5 million): work "
          "arrives faster than it ends. Bound the dependency's queue, give the policy a timeout "
          "or an attempt limit, or lower the load");
    }
  }

 private:
  std::size_t used_bytes_ = 0;
};

/// Reusable records at fixed addresses. A record comes back as it was left, not reconstructed,
/// and stays readable after release.
template <class Record>
class Pool {
 public:
  explicit Pool(MemoryBudget& budget) : budget_(&budget) {}

  Record& acquire() {
    if (free_count_ == 0) grow();
    return *free_[--free_count_];
  }

  void release(Record& record) { free_[free_count_++] = &record; }

  [[nodiscard]] bool all_released() const { return free_count_ == free_.size(); }

  /// Visits released records too, in an order that no result may depend on.
  template <class Visit>
  void for_each(Visit visit) {
    for (const auto& chunk : chunks_) {
      for (Record& record : *chunk) visit(record);
    }
  }

  void release_all() {
    if (all_released()) return;
    free_count_ = 0;
    for_each([this](Record& record) { release(record); });
  }

 private:
  using Chunk = std::array<Record, 64>;

  [[gnu::noinline]] void grow() {
    budget_->take(sizeof(Chunk));
    chunks_.push_back(std::make_unique<Chunk>());
    free_.resize(free_.size() + chunks_.back()->size());
    for (Record& record : *chunks_.back()) release(record);
  }

  std::vector<Record*> free_;
  std::size_t free_count_ = 0;
  std::vector<std::unique_ptr<Chunk>> chunks_;
  MemoryBudget* budget_;
};

}  // namespace retrysim
