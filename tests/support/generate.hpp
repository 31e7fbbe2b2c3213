// Random but valid policies and scenarios, for property tests. A seed always gives the same one.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace retrysim::testing {

class Generator {
 public:
  explicit Generator(std::uint64_t seed) : random_(seed) {}

  /// `outer_keys` are added to the outermost layer, in place of its own of those names.
  std::string policy(int layers, int max_attempts, const std::string& outer_keys = "{}");
  /// Writes to servers that honour keys for ever, with every kind of fault, limit and load.
  std::string scenario();

  int below(int limit) { return static_cast<int>(random_() % static_cast<std::uint64_t>(limit)); }
  std::string one_of(const std::vector<std::string>& choices) {
    return choices[random_() % choices.size()];
  }

 private:
  /// Each key takes one of its values; an empty one leaves it out.
  std::string object(const std::vector<std::pair<std::string, std::vector<std::string>>>& keys);
  std::string outcome(const std::string& more_keys);
  std::string dependency(bool calls_store);

  std::mt19937_64 random_;
};

}  // namespace retrysim::testing
