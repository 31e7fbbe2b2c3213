#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <vector>

#include "sim/engine/arena.hpp"

namespace retrysim {

/// Asks for every cache line of a record.
template <class Record>
void prefetch_record(const Record* record) {
  const auto* bytes = reinterpret_cast<const char*>(record);
  for (std::size_t offset = 0; offset < sizeof(Record); offset += 64) {
    __builtin_prefetch(bytes + offset);
  }
  __builtin_prefetch(bytes + sizeof(Record) - 1);
}

/// Reusable records at fixed addresses. A record comes back as it was left, not reconstructed,
/// and stays readable after release.
template <class Record>
class Pool {
 public:
  explicit Pool(Arena& arena) : arena_(&arena) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool() {
    for (Chunk* chunk : chunks_) std::destroy_at(chunk);
  }

  Record& acquire() {
    if (top_ == free_.data()) [[unlikely]] {
      grow();
    }
    return **--top_;
  }

  void release(Record& record) { *top_++ = &record; }

  [[nodiscard]] bool all_released() const { return top_ == free_.data() + free_.size(); }

  /// Visits released records too, in an order that no result may depend on.
  template <class Visit>
  void for_each(Visit visit) {
    for (Chunk* chunk : chunks_) {
      for (Record& record : *chunk) visit(record);
    }
  }

  void release_all() {
    if (all_released()) return;
    top_ = free_.data();
    for_each([this](Record& record) { release(record); });
  }

 private:
  using Chunk = std::array<Record, 64>;

  [[gnu::noinline]] void grow() {
    chunks_.push_back(new (arena_->allocate(sizeof(Chunk))) Chunk);
    free_.resize(free_.size() + chunks_.back()->size());
    top_ = free_.data();
    for (Record& record : *chunks_.back()) release(record);
  }

  std::vector<Record*> free_;
  Record** top_ = nullptr;
  std::vector<Chunk*> chunks_;
  Arena* arena_;
};

}  // namespace retrysim
