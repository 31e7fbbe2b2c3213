#include "sim/input/import/dependency_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "sim/input/import/periods.hpp"
#include "sim/input/import/settings.hpp"
#include "sim/json/mistakes.hpp"

namespace retrysim::importing {
namespace {

using Kind = Latencies::Kind;

/// Successes are told apart by these quantiles, so that a slow spell shows as a change.
constexpr std::array speed_limits{0.1, 0.5, 0.9, 0.99};
constexpr std::size_t speeds = speed_limits.size() + 1;
/// Rarer kinds of failure share a category in the search for changes, which keeps it fast.
constexpr std::size_t max_failure_categories = 8;

/// Rounded up to four digits, so that no failure that was seen is lost.
Json probability_json(double value) {
  double scale = 1e4;
  while (value * scale < 1e3 && scale < 1e15) scale *= 10;
  return Json::from_number(std::min(1.0, std::ceil(value * scale - 1e-6) / scale));
}

Json with(Json object, const Json& more) {
  for (const Json& item : more.items) object.set(item.key, item);
  return object;
}

}  // namespace

/// A time in which the dependency behaved in one way.
struct DependencyFit::Span {
  std::int64_t first;
  std::int64_t end;
  Slice seen;
  Counts by_speed;

  [[nodiscard]] double attempts() const {
    return static_cast<double>(seen.others.count(Kind::cancelled) + seen.tries[0] + seen.tries[1] +
                               seen.tries[2] + seen.tries[3]);
  }
  [[nodiscard]] double failure_rate() const {
    return static_cast<double>(seen.tries[1] + seen.tries[3]) / attempts();
  }
};

void DependencyFit::Slice::merge(const Slice& other) {
  others.merge(other.others);
  for (const auto& [failure, count] : other.failures) failures[failure] += count;
  for (std::size_t i = 0; i < tries.size(); ++i) tries[i] += other.tries[i];
}

void DependencyFit::add(const Attempt& attempt, std::int64_t slice) {
  Slice& seen = slices_[slice];
  const Observed& observed = attempt.observed;
  if (observed.end == Observed::End::cancelled) {
    seen.others.add(attempt.latency, Kind::cancelled);
    return;
  }
  ++seen.tries[(attempt.is_retry ? 2 : 0) + (observed.succeeded() ? 0 : 1)];
  if (observed.succeeded() || observed.unanswered()) {
    seen.others.add(attempt.latency, observed.succeeded() ? Kind::answered : Kind::timed_out);
    return;
  }
  ++seen.failures[observed];
  Failure& failure = failures_[observed];
  failure.latency.add(attempt.latency);
  if (attempt.retry_after) failure.retry_after.add(*attempt.retry_after);
}

void DependencyFit::widen_slices(std::int64_t factor) {
  widen(slices_, factor, [](Slice& wide, const Slice& narrow) { wide.merge(narrow); });
}

std::vector<DependencyFit::Span> DependencyFit::spans() const {
  Slice whole;
  for (const auto& [index, slice] : slices_) whole.merge(slice);
  const Latencies::Estimate overall = whole.others.estimate();
  std::vector<Nanos> limits;
  for (const double fraction : speed_limits) limits.push_back(overall.quantile(fraction));
  limits.push_back(never);
  std::vector<std::pair<Observed, std::uint64_t>> common(whole.failures.begin(),
                                                         whole.failures.end());
  std::stable_sort(common.begin(), common.end(),
                   [](auto& a, auto& b) { return a.second > b.second; });
  std::map<Observed, std::size_t> category;
  for (std::size_t rank = 0; rank < common.size(); ++rank) {
    category[common[rank].first] = speeds + 1 + std::min(rank, max_failure_categories - 1);
  }

  std::vector<Counts> counts;
  for (const auto& [index, slice] : slices_) {
    Counts& row = counts.emplace_back(speeds + 1 + max_failure_categories);
    std::uint64_t faster = 0;
    for (std::size_t i = 0; i < speeds; ++i) {
      const std::uint64_t within = slice.others.answers_up_to(limits[i]);
      row[i] = static_cast<double>(within - std::exchange(faster, within));
    }
    row[speeds] = static_cast<double>(slice.others.count(Kind::timed_out));
    for (const auto& [failure, count] : slice.failures) {
      row[category[failure]] += static_cast<double>(count);
    }
  }

  std::vector<Span> spans;
  auto slice = slices_.begin();
  for (const Period period : periods_of_shares(counts)) {
    Span span{slice->first, 0, {}, sum_of(counts, period)};
    span.by_speed.resize(speeds);
    for (std::size_t i = period.first; i < period.end; ++i, ++slice) {
      span.seen.merge(slice->second);
      span.end = slice->first + 1;
    }
    // A time with no requests, as when breakers are open, goes to the worse of its neighbours.
    if (!spans.empty() && span.failure_rate() > spans.back().failure_rate()) {
      span.first = spans.back().end;
    }
    if (!spans.empty()) spans.back().end = span.first;
    spans.push_back(std::move(span));
  }
  return spans;
}

/// The first fault that fires applies, so each one's chance is among the requests left over.
void DependencyFit::add_faults(const Span& span, const Json& window, bool written,
                               Json& faults) const {
  double left = span.attempts();
  const auto add_fault = [&](double count, const Json& outcome) {
    Json fault = window;
    if (count < left - 1e-6) fault.set("probability", probability_json(count / left));
    faults.items.push_back(with(fault, outcome));
    left -= count;
  };
  for (const auto& [observed, count] : span.seen.failures) {
    const Failure& failure = failures_.at(observed);
    Json outcome = outcome_json(observed, written);
    if (observed.end != Observed::End::refused) {
      outcome.set("latency", failure.latency.estimate().distribution(true));
    }
    if (outcome.has("status") &&
        2 * failure.retry_after.count(Kind::answered) > failure.latency.count(Kind::answered)) {
      outcome.set("retry_after", duration_json(failure.retry_after.estimate().quantile(0.5)));
    }
    add_fault(static_cast<double>(count), outcome);
  }
  if (const double unanswered = span.seen.others.estimate().unanswered; unanswered > 0) {
    add_fault(unanswered, outcome_json({.end = Observed::End::timeout}, written));
  }
}

/// The scenario draws each attempt's outcome anew, which favours retries if failures really stick.
void DependencyFit::check_independence(const std::vector<Span>& spans, const std::string& name,
                                       const Location& file, Remarks& remarks) {
  double retries = 0;
  double failed = 0;
  double expected = 0;
  for (const Span& span : spans) {
    const auto own = static_cast<double>(span.seen.tries[2] + span.seen.tries[3]);
    retries += own;
    failed += static_cast<double>(span.seen.tries[3]);
    expected += own * span.failure_rate();
  }
  if (retries == 0 || failed - expected <= std::max(0.05 * retries, 1.5 * std::sqrt(retries))) {
    return;
  }
  remarks.not_simulated(
      file,
      fmt::format("failures that stick to a call: {:.0f}% of the retries to {} failed, but "
                  "here {:.0f}% would, so this scenario makes retrying look better than it was",
                  100 * failed / retries, in_quotes(name), 100 * expected / retries));
}

Json DependencyFit::dependency(const std::string& name, const Slicing& slicing, bool written,
                               const Location& file, Remarks& remarks) const {
  if (slices_.empty()) {
    remarks.assumed(file, in_quotes(name) + " is down, since no request to it was let through");
    return Json::object({{"faults", Json::array({Json::object({{"fault", "refused"}})})}});
  }
  const std::vector<Span> all = spans();
  const Span& usual = *std::max_element(all.begin(), all.end(), [](const Span& a, const Span& b) {
    return a.seen.others.count(Kind::answered) < b.seen.others.count(Kind::answered);
  });
  Latencies usual_latency;
  Json faults = Json::array();
  for (const Span& span : all) {
    Json window = Json::object();
    if (&span != &all.front()) window.set("from", duration_json(slicing.start_of(span.first)));
    if (&span != &all.back()) window.set("until", duration_json(slicing.start_of(span.end)));
    add_faults(span, window, written, faults);
    const Latencies::Estimate own = span.seen.others.estimate();
    if (shares_differ(span.by_speed, usual.by_speed)) {
      faults.items.push_back(with(window, Json::object({{"latency", own.distribution()}})));
    } else if (!own.answers.empty()) {
      usual_latency.merge(span.seen.others);
    }
    if (own.unanswered > 0) {
      remarks.assumed(file,
                      "attempts that timed out would never have been answered, unless others "
                      "clearly outlasted them; a longer timeout may do better than it does here");
    }
  }
  check_independence(all, name, file, remarks);

  Json result = Json::object();
  if (const Json latency = usual_latency.estimate().distribution(); !latency.is_null()) {
    result.set("latency", latency);
  }
  if (!faults.items.empty()) result.set("faults", std::move(faults));
  return result;
}

}  // namespace retrysim::importing
