#pragma once

#include <array>
#include <cstdint>
#include <map>

#include "sim/input/import/attempt.hpp"
#include "sim/input/import/latencies.hpp"

namespace retrysim::importing {

/// Time in numbered slices. The scenario's clock starts with the slice `origin`.
struct Slicing {
  Nanos width = millisecond;
  std::int64_t origin = 0;

  [[nodiscard]] Nanos start_of(std::int64_t slice) const { return (slice - origin) * width; }
};

/// Makes each of `slices` `factor` times as wide.
template <class Slice, class Merge>
void widen(std::map<std::int64_t, Slice>& slices, std::int64_t factor, Merge merge) {
  std::map<std::int64_t, Slice> wider;
  for (const auto& [index, slice] : slices) merge(wider[index / factor], slice);
  slices = std::move(wider);
}

/// How one dependency answered over time.
class DependencyFit {
 public:
  /// `attempt` was sent.
  void add(const Attempt& attempt, std::int64_t slice);
  void widen_slices(std::int64_t factor);

  /// Its latency and faults. `written` says whether any call to it is a write.
  [[nodiscard]] Json dependency(const std::string& name, const Slicing& slicing, bool written,
                                const Location& file, Remarks& remarks) const;

 private:
  struct Slice {
    Latencies others;  // successes, and attempts that got no answer
    std::map<Observed, std::uint64_t> failures;
    /// First attempts that succeeded and that failed, then the same for retries.
    std::array<std::uint64_t, 4> tries{};

    void merge(const Slice& other);
  };
  struct Failure {
    Latencies latency;
    Latencies retry_after;
  };
  struct Span;

  [[nodiscard]] std::vector<Span> spans() const;
  void add_faults(const Span& span, const Json& window, bool written, Json& faults) const;
  static void check_independence(const std::vector<Span>& spans, const std::string& name,
                                 const Location& file, Remarks& remarks);

  std::map<std::int64_t, Slice> slices_;
  std::map<Observed, Failure> failures_;
};

}  // namespace retrysim::importing
