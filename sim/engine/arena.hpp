#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace retrysim {

/// The memory for the records of one world. It is bounded, so that a queue that grows without
/// end is an error and not a crash.
class Arena {
 public:
  static constexpr std::size_t limit_bytes = std::size_t{768} << 20U;

  /// Aligned to a cache line, and valid as long as the arena. Throws std::bad_alloc past the limit.
  void* allocate(std::size_t bytes);
  /// Counts memory that is held elsewhere.
  void take(std::size_t bytes);

  [[nodiscard]] bool exceeds_cache() const { return used_bytes_ > huge_page_bytes; }

 private:
  static constexpr std::size_t huge_page_bytes = std::size_t{2} << 20U;

  struct Free {
    void operator()(std::byte* block) const;
  };

  std::vector<std::unique_ptr<std::byte, Free>> blocks_;
  std::size_t left_in_block_ = 0;
  std::byte* next_ = nullptr;
  std::size_t used_bytes_ = 0;
};

}  // namespace retrysim
