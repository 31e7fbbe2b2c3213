#include "sim/input/import/latencies.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/engine/distribution.hpp"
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

/// Percentiles by their fraction in ten-thousandths.
using Points = std::map<int, Nanos>;

constexpr double min_refined = 100;
constexpr int max_refinements = 24;

/// A scenario draws a smooth curve through the points, which would fill the gap between a fast and
/// a slow group of answers. This adds points until the curve is within a fifth of what was seen.
void refine(Points& points, const Latencies::Estimate& seen) {
  for (int added = 0; added < max_refinements; ++added) {
    std::vector<Distribution::Percentile> known;
    for (const auto& [point, latency] : points) known.push_back({point / 1e4, latency});
    const auto curve =
        Distribution::percentiles(known, seen.answers.front().first, seen.answers.back().first);
    double worst_ratio = 1.2;
    int worst = 0;
    for (int point = 100; point < 10'000; point += 10) {
      // Below a millisecond, no ratio matters.
      const double drawn = to_milliseconds(curve.quantile(point / 1e4)) + 1;
      const double real = to_milliseconds(seen.quantile(point / 1e4)) + 1;
      const double ratio = std::max(drawn / real, real / drawn);
      if (ratio <= worst_ratio) continue;
      worst_ratio = ratio;
      worst = point;
    }
    if (worst == 0) return;
    points[worst] = seen.quantile(worst / 1e4);
  }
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
  double answered = 0;
  std::size_t clearly_longer = 0;
  for (std::size_t i = 0; i < bins_.size(); ++i) {
    const Bin& bin = bins_[i];
    const double weight = each * static_cast<double>(bin.count);
    while (clearly_longer < bins_.size() &&
           bins_[clearly_longer].latency <= saturating_add(bin.latency, bin.latency / 10)) {
      ++clearly_longer;
    }
    if (bin.kind == Kind::answered) {
      answered += weight;
      result.answers.emplace_back(bin.latency, answered);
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
  if (answers.empty()) return 0;
  const double wanted = fraction * answers.back().second;
  return std::partition_point(answers.begin(), answers.end() - 1,
                              [&](const auto& answer) { return answer.second < wanted; })
      ->first;
}

Json Latencies::Estimate::distribution(bool brief) const {
  if (answers.empty()) return {};
  if (answers.size() == 1) return duration_json(answers[0].first);
  const Nanos longest = answers.back().first;
  Points points;
  for (const int point : {1000, 2500, 5000, 7500, 9000, 9500, 9900, 9990, 9999}) {
    if (brief && point != 5000 && point != 9000 && point != 9900) continue;
    points[point] = quantile(point / 1e4);
    if (point >= 9900 && points[point] == longest) break;
  }
  if (answers.back().second >= min_refined) refine(points, *this);

  Json percentiles = Json::object({{"min", duration_json(answers[0].first)}});
  for (const auto& [point, latency] : points) {
    percentiles.set(fmt::format("p{}", point / 100.0), duration_json(latency));
  }
  percentiles.set("max", duration_json(longest));
  return Json::object({{"percentiles", percentiles}});
}

}  // namespace retrysim::importing
