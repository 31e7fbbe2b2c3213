#include "sim/world/sampler.hpp"

#include <algorithm>
#include <functional>
#include <utility>

namespace retrysim {
namespace {

Nanos next_multiple(Nanos time, Nanos width) { return saturating_add(time - time % width, width); }

}  // namespace

Sampler::Sampler(Counts& counts, Nanos peak_window)
    : counts_(counts), step_(peak_window / steps_per_window) {}

void Sampler::begin_run(Series& series) {
  series_ = &series;
  slice_start_ = levels_taken_to_ = 0;
  taken_ = {};
  queue_ = open_breakers_ = {};
  breaker_expiries_.clear();
  recent_steps_ = {};
}

Nanos Sampler::next_slice(Nanos time) {
  take_totals();
  series_->at(time);
  take_levels(time - time % series_->width());
  slice_start_ = time;
  return std::min(next_multiple(time, series_->width()), next_multiple(time, step_)) - 1;
}

void Sampler::end_run(Nanos time) {
  take_totals();
  if (time > 0) series_->at(time - 1);
  take_levels(time);
}

void Sampler::breaker_opened(Nanos now, Nanos open_for) {
  open_breakers_.change(1, now);
  breaker_expiries_.push_back(saturating_add(now, open_for));
  std::push_heap(breaker_expiries_.begin(), breaker_expiries_.end(), std::greater{});
}

void Sampler::take_totals() {
  Series::Bucket& bucket = series_->at(slice_start_);
  const auto take = [&](Series::Line line, Count count) {
    const Wide added = counts_[count] - std::exchange(taken_[line], counts_[count]);
    bucket[line] += added;
    return added;
  };
  take(Series::calls, Count::calls);
  take(Series::successes, Count::successes);
  const Wide attempts = take(Series::attempts, Count::attempts);
  if (attempts == 0) return;

  const Nanos number = slice_start_ / step_;
  PeakStep& step = recent_steps_[static_cast<std::size_t>(number % steps_per_window)];
  step = {number, attempts + (step.number == number ? step.attempts : 0)};
  Wide in_window = 0;
  for (const PeakStep& recent : recent_steps_) {
    in_window += number - recent.number < steps_per_window ? recent.attempts : 0;
  }
  raise(counts_[Count::peak_attempts], in_window);
}

void Sampler::take_levels(Nanos until) {
  while (levels_taken_to_ < until) {
    const Nanos end = std::min(until, next_multiple(levels_taken_to_, series_->width()));
    while (!breaker_expiries_.empty() && breaker_expiries_.front() <= end) {
      open_breakers_.change(-1, breaker_expiries_.front());
      std::pop_heap(breaker_expiries_.begin(), breaker_expiries_.end(), std::greater{});
      breaker_expiries_.pop_back();
    }
    Series::Bucket& bucket = series_->at(levels_taken_to_);
    const auto take = [&](Series::Line line, const Gauge& gauge) {
      bucket[line] += gauge.integral(end) - std::exchange(taken_[line], gauge.integral(end));
    };
    take(Series::queue, queue_);
    take(Series::open_breakers, open_breakers_);
    levels_taken_to_ = queue_.level() == 0 && open_breakers_.level() == 0 ? until : end;
  }
  counts_[Count::breaker_open] = taken_[Series::open_breakers];
}

}  // namespace retrysim
