#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <unordered_set>
#include <utility>

namespace retrysim::importing {

/// Remembers at least the last 50,000 keys, and at most twice as many.
class RecentKeys {
 public:
  void add(const std::string& key) {
    if (newer_.size() == 50'000) older_ = std::exchange(newer_, {});
    newer_.insert(std::hash<std::string>{}(key));
  }

  /// Whether it was there.
  bool take(const std::string& key) {
    const std::size_t hash = std::hash<std::string>{}(key);
    return newer_.erase(hash) + older_.erase(hash) != 0;
  }

 private:
  std::unordered_set<std::size_t> newer_;
  std::unordered_set<std::size_t> older_;
};

}  // namespace retrysim::importing
