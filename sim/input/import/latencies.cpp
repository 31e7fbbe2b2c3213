#include "sim/input/import/latencies.hpp"

#include <algorithm>
#include <array>

#include "sim/input/import/settings.hpp"

namespace retrysim::importing {
namespace {

/// Timers are late, so a few answers just after a timeout do not show what the rest would do.
constexpr std::uint64_t min_outlasting = 10;

Nanos three_digits(Nanos latency) {
  if (latency == never) return never;
  Nanos unit = 1;
  while (latency / unit >= 1000) unit *= 10;
  return (latency + unit / 2) / unit * unit;
}

}  // namespace

void Latencies::add(const Bin& more) {
  const auto place = std::lower_bound(bins_.begin(), bins_.end(), more, [](auto& a, auto& b) {
    return a.latency != b.latency ? a.latency < b.latency : a.kind < b.kind;
  });
  if (place != bins_.end() && place->latency == more.latency && place->kind == more.kind) {
    place->count += more.count;
  } else {
    bins_.insert(place, more);
  }
}

void Latencies::add(Nanos latency, Kind kind) { add({three_digits(latency), kind, 1}); }

void Latencies::merge(const Latencies& other) {
  for (const Bin& bin : other.bins_) add(bin);
}

std::uint64_t Latencies::answers_up_to(Nanos limit) const {
  std::uint64_t total = 0;
  for (const Bin& bin : bins_) {
    total += bin.kind == Kind::answered && bin.latency <= limit ? bin.count : 0;
  }
  return total;
}

std::uint64_t Latencies::count(Kind kind) const {
  std::uint64_t total = 0;
  for (const Bin& bin : bins_) total += bin.kind == kind ? bin.count : 0;
  return total;
}

Latencies::Estimate Latencies::estimate() const {
  std::vector<std::uint64_t> from(bins_.size() + 1);  // the attempts in each bin and all later
  for (std::size_t i = bins_.size(); i-- > 0;) from[i] = from[i + 1] + bins_[i].count;
  Estimate result;
  double each = 1;
  std::size_t clearly_longer = 0;
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const Bin& bin = bins_[i];
    const double weight = each * static_cast<double>(bin.count);
    while (clearly_longer < bins_.size() &&
           bins_[clearly_longer].latency <= saturating_add(bin.latency, bin.latency / 10)) {
      ++clearly_longer;
    }
    if (bin.kind == Kind::answered) {
      result.answers.emplace_back(bin.latency, weight);
    } else if (bin.kind == Kind::cancelled
                   ? from[i + 1] > 0
                   : from[clearly_longer] >= min_outlasting &&
                         from[clearly_longer] * min_outlasting >= bin.count) {
      each += weight / static_cast<double>(from[i + 1]);
    } else {
      result.unanswered += weight;
    }
  }
  return result;
}

Nanos Latencies::Estimate::quantile(double fraction) const {
  double total = 0;
  for (const auto& [latency, weight] : answers) total += weight;
  double passed = 0;
  for (const auto& [latency, weight] : answers) {
    if ((passed += weight) >= fraction * total) return latency;
  }
  return 0;
}

Json Latencies::Estimate::distribution(bool brief) const {
  if (answers.empty()) return {};
  if (answers.size() == 1) return duration_json(answers[0].first);
  constexpr auto points = std::to_array<std::pair<const char*, double>>({{"min", 0},
                                                                         {"p10", 0.1},
                                                                         {"p25", 0.25},
                                                                         {"p50", 0.5},
                                                                         {"p75", 0.75},
                                                                         {"p90", 0.9},
                                                                         {"p95", 0.95},
                                                                         {"p99", 0.99},
                                                                         {"p99.9", 0.999},
                                                                         {"p99.99", 0.9999}});
  Json percentiles = Json::object();
  const Nanos longest = answers.back().first;
  for (const auto& [name, fraction] : points) {
    if (brief && fraction != 0.5 && fraction != 0.9 && fraction != 0.99) continue;
    percentiles.set(name, duration_json(quantile(fraction)));
    if (fraction >= 0.99 && quantile(fraction) == longest) break;
  }
  percentiles.set("max", duration_json(longest));
  return Json::object({{"percentiles", percentiles}});
}

}  // namespace retrysim::importing
