#pragma once

#include <array>
#include <map>
#include <string>
#include <tuple>

#include "sim/analysis/experiment.hpp"
#include "sim/report/otlp.hpp"

namespace retrysim {

/// Counts attempts and their latencies, over all the runs of each case. Its labels are the
/// dependency, the operation and the class of status, so their number does not grow with the load.
class OtlpMetricsWriter final : public RunObserver {
 public:
  explicit OtlpMetricsWriter(Sink sink)
      : requests_(std::move(sink), otlp::Requests::Signal::metrics) {}

  void begin_run(const Case& subject, std::uint32_t run) override;
  void observe(const TraceEvent& event) override;
  void finish() override;

 private:
  /// Those that the HTTP conventions advise, and five more for slow models.
  static constexpr std::array<Nanos, 19> bounds_ms{
      5,    10,   25,   50,     75,     100,    250,     500,     750,    1000,
      2500, 5000, 7500, 10'000, 30'000, 60'000, 120'000, 300'000, 600'000};
  struct Totals {
    std::uint64_t requests = 0;
    std::uint64_t errors = 0;
    std::uint64_t retries = 0;
    Wide latency = 0;
    bool endless = false;
    std::array<std::uint64_t, bounds_ms.size() + 1> buckets{};
  };
  /// The dependency's index, the operation and the class of status.
  using Labels = std::tuple<std::size_t, std::string, std::string>;

  void write_case();
  void write_counter(std::string_view name, std::string_view description,
                     std::uint64_t Totals::* count);
  void write_histogram();
  void begin_point(TextStream& out, const Labels& labels) const;

  otlp::Requests requests_;
  const Case* subject_ = nullptr;
  std::map<Labels, Totals> series_;
  Nanos end_ = 0;  // of the longest run
};

}  // namespace retrysim
