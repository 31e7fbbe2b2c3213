#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "sim/engine/digest.hpp"
#include "sim/engine/time.hpp"

namespace retrysim {

/// The last `count` entries, or those younger than `duration`.
struct WindowSize {
  std::uint32_t count = 0;  // 0 for no limit
  Nanos duration = never;
};

/// An exact sliding count of entries, each of which may carry two marks. Unlike a std::deque, an
/// empty one allocates nothing, which matters with a million clients.
class Window {
 public:
  void add(WindowSize limit, Nanos now, bool first_mark, bool second_mark = false) {
    entries_.push_back({now, {first_mark, second_mark}});
    marked_[0] += first_mark ? 1 : 0;
    marked_[1] += second_mark ? 1 : 0;
    expire(limit, now);
  }

  void expire(WindowSize limit, Nanos now) {
    while (size() > 0 && (now - entries_[oldest_].time >= limit.duration ||
                          (limit.count != 0 && size() > limit.count))) {
      marked_[0] -= entries_[oldest_].marks[0] ? 1 : 0;
      marked_[1] -= entries_[oldest_].marks[1] ? 1 : 0;
      ++oldest_;
    }
    if (oldest_ > size()) {
      entries_.erase(entries_.begin(), entries_.begin() + oldest_);
      oldest_ = 0;
    }
  }

  void describe(WindowSize limit, Digest& digest) const {
    for (std::size_t i = oldest_; i < entries_.size(); ++i) {
      digest.add(entries_[i].marks[0], entries_[i].marks[1]);
      digest.add_future(saturating_add(entries_[i].time, limit.duration));
    }
  }

  void clear() {
    entries_.clear();
    oldest_ = 0;
    marked_ = {};
  }

  [[nodiscard]] std::int64_t size() const {
    return static_cast<std::int64_t>(entries_.size()) - oldest_;
  }
  [[nodiscard]] std::int64_t marked(std::size_t mark = 0) const { return marked_[mark]; }

 private:
  struct Entry {
    Nanos time;
    std::array<bool, 2> marks;
  };

  std::vector<Entry> entries_;
  std::uint32_t oldest_ = 0;
  std::array<std::int32_t, 2> marked_{};
};

}  // namespace retrysim
