#pragma once

#include <bitset>
#include <set>
#include <string>
#include <string_view>

#include "sim/json/json.hpp"
#include "sim/policy/failure_list.hpp"

namespace retrysim::importing {

/// A set of failures on its way to becoming a failure list.
class Failures {
 public:
  Failures() = default;
  /// Such as "502-504 429 reset UNAVAILABLE". Only for words of our own, not for a user's.
  explicit Failures(std::string_view words);

  void add(const Failures& more);
  void remove(const Failures& fewer);
  [[nodiscard]] bool has(const std::string& word) const { return words_.contains(word); }
  [[nodiscard]] bool empty() const { return words_.empty() && statuses_.none(); }

  [[nodiscard]] Json list() const;
  /// For a system that tells gRPC statuses from HTTP's. In a scenario each gRPC status also has an
  /// HTTP one, so this excludes those that would match by that alone.
  [[nodiscard]] Json list_apart_from_grpc() const;

 private:
  std::bitset<highest_status + 1> statuses_;
  std::set<std::string> words_;
};

/// The name of a gRPC status, given its number or its name in any case; empty if there is none.
std::string grpc_name(std::string_view text);

}  // namespace retrysim::importing
