#include "sim/engine/arena.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "sim/engine/errors.hpp"

namespace retrysim {

void Arena::Free::operator()(std::byte* block) const { std::free(block); }

void Arena::take(std::size_t bytes) {
  used_bytes_ += bytes;
  if (used_bytes_ <= limit_bytes) return;
  throw JobError(
      "clients, calls and requests in flight passed the limit of 768 MB (about 1.5 million calls): "
      "work arrives faster than it ends. Bound the dependency's queue, give the policy a timeout "
      "or an attempt limit, or lower the load");
}

void* Arena::allocate(std::size_t bytes) {
  constexpr std::size_t line = 64;
  bytes = (bytes + line - 1) / line * line;
  take(bytes);
  if (bytes > left_in_block_) {
    // Small worlds are made by the thousand, so they stay off huge pages, which are slow to clear.
    const bool huge = exceeds_cache();
    left_in_block_ = huge ? block_bytes : bytes;
    next_ = blocks_
                .emplace_back(static_cast<std::byte*>(
                    std::aligned_alloc(huge ? block_bytes : line, left_in_block_)))
                .get();
    if (next_ == nullptr) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (huge) madvise(next_, block_bytes, MADV_HUGEPAGE);
#endif
  }
  left_in_block_ -= bytes;
  return std::exchange(next_, next_ + bytes);
}

}  // namespace retrysim
