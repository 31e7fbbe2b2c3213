#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace retrysim {

/// A map for one workflow's intents or keys. Most workflows have a few, which fit in place and
/// cost nothing to clear.
template <class Value>
class IdMap {
 public:
  Value& operator[](std::uint64_t id) {
    for (std::size_t i = 0; i < used_; ++i) {
      if (ids_[i] == id) return values_[i];
    }
    if (used_ == ids_.size()) return among_the_rest(id);
    ids_[used_] = id;
    return values_[used_++] = {};
  }

  /// In an order that no result may depend on.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t i = 0; i < used_; ++i) visit(ids_[i], values_[i]);
    for (const auto& [id, value] : rest_) visit(id, value);
  }

  void clear() {
    used_ = 0;
    if (!rest_.empty()) rest_.clear();
  }

 private:
  static constexpr std::size_t in_place = 3;

  [[gnu::noinline]] Value& among_the_rest(std::uint64_t id) { return rest_[id]; }

  std::size_t used_ = 0;
  std::array<std::uint64_t, in_place> ids_{};
  std::array<Value, in_place> values_{};
  std::unordered_map<std::uint64_t, Value> rest_;
};

}  // namespace retrysim
