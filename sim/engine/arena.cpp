#include "sim/engine/arena.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <utility>

namespace retrysim {

void Arena::Free::operator()(std::byte* block) const { std::free(block); }

void Arena::take(std::size_t bytes) {
  used_bytes_ += bytes;
  if (used_bytes_ > limit_bytes) throw std::bad_alloc();
}

void* Arena::allocate(std::size_t bytes) {
  constexpr std::size_t line = 64;
  bytes = (bytes + line - 1) / line * line;
  take(bytes);
  if (bytes > left_in_block_) {
    // Small worlds are made by the thousand, so they stay off huge pages, which are slow to clear.
    const bool huge = exceeds_cache();
    left_in_block_ = huge ? 8 * huge_page_bytes : bytes;
    next_ = blocks_
                .emplace_back(static_cast<std::byte*>(
                    std::aligned_alloc(huge ? huge_page_bytes : line, left_in_block_)))
                .get();
    if (next_ == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (huge) madvise(next_, left_in_block_, MADV_HUGEPAGE);
#endif
  }
  left_in_block_ -= bytes;
  return std::exchange(next_, next_ + bytes);
}

}  // namespace retrysim
