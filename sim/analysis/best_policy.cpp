#include "sim/analysis/best_policy.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "sim/analysis/checks.hpp"

namespace retrysim {
namespace {

constexpr std::size_t large_grid = 16;
constexpr std::uint32_t fewest_runs = 3;

/// One policy at each of the scenarios' values, with some share of its runs.
using Trial = std::vector<Point>;

struct Candidate {
  std::vector<std::size_t> points;
  std::vector<Trial> trials{};  // one for each stage that it has reached
};

bool meets_all(const Trial& trial) {
  return std::all_of(trial.begin(), trial.end(),
                     [](const Point& point) { return point.meets_expectations; });
}

/// A stage's runs are the first of the full set, so one that breaks a bound settles the matter.
bool clearly_fails(const Summary& summary) {
  const std::vector<Check> checks = check_all(summary);
  return std::any_of(checks.begin(), checks.end(), [&](const Check& check) {
    if (check.passed) return false;
    const Estimate& estimate = summary.estimates[check.metric];
    const Metric::Kind kind = (*summary.metrics)[check.metric].kind;
    const auto& [metric, min, max, on_mean, file, line] = check.expectation;
    if (check.in_one_run || check.is_never) return true;
    if (kind == Metric::Kind::total || kind == Metric::Kind::highest) {
      return max && check.observed > max;
    }
    return estimate.interval &&
           ((min && estimate.interval->high < *min) || (max && estimate.interval->low > *max));
  });
}

class Search {
 public:
  Search(std::vector<Point>& points, const std::vector<Axis>& axes,
         const std::vector<Objective>& objectives, const CaseRunner& run)
      : points_(points), objectives_(objectives), run_(run) {
    std::map<Values, std::size_t> by_policy;
    for (std::size_t i = 0; i < points.size(); ++i) {
      const auto [entry, is_new] =
          by_policy.try_emplace(values_of(points[i].values, axes, true), candidates_.size());
      if (is_new) candidates_.emplace_back();
      candidates_[entry->second].points.push_back(i);
      for (const Case& subject : points[i].cases) result_.runs_of_full_grid += subject.runs;
    }
    const auto& cases = points[0].cases;
    const bool has_runs_to_save = std::any_of(cases.begin(), cases.end(), [](const Case& subject) {
      return subject.runs > 2 * fewest_runs;
    });
    divisors_ = candidates_.size() > large_grid && has_runs_to_save
                    ? std::vector<std::uint32_t>{32, 6, 1}
                    : std::vector<std::uint32_t>{1};
    result_.fresh_seed = combine(cases[0].seed, 0) >> 32U;
  }

  BestPolicy finish() {
    std::vector<Candidate*> order;
    for (Candidate& candidate : candidates_) order.push_back(&candidate);
    run_next_stage(order);
    std::stable_sort(order.begin(), order.end(), [this](const Candidate* a, const Candidate* b) {
      return std::pair(!meets_all(a->trials[0]), penalties(a->trials[0])) <
             std::pair(!meets_all(b->trials[0]), penalties(b->trials[0]));
    });
    for (Candidate* candidate : order) {
      while (candidate->trials.size() < divisors_.size() && might_win(*candidate)) {
        run_next_stage({candidate});
      }
      const Trial& last = candidate->trials.back();
      if (candidate->trials.size() < divisors_.size() || !meets_all(last)) continue;
      if ((best_ == nullptr || penalties(last) < penalties(best_->trials.back())) &&
          holds_on_fresh_seed(*candidate)) {
        best_ = candidate;
      }
    }
    for (Candidate& candidate : candidates_) {
      if (candidate.trials.size() < divisors_.size()) continue;
      for (std::size_t i = 0; i < candidate.points.size(); ++i) {
        points_[candidate.points[i]] = std::move(candidate.trials.back()[i]);
      }
    }
    if (best_ != nullptr) result_.point = best_->points[0];
    return result_;
  }

 private:
  void run_trials(const std::vector<Trial*>& trials) {
    std::vector<Point*> batch;
    for (Trial* trial : trials) {
      for (Point& point : *trial) {
        batch.push_back(&point);
        for (const Case& subject : point.cases) result_.runs_made += subject.runs;
      }
    }
    evaluate(batch, objectives_, run_);
  }

  void run_next_stage(const std::vector<Candidate*>& candidates) {
    std::vector<Trial*> trials;
    for (Candidate* candidate : candidates) {
      const std::uint32_t divisor = divisors_[candidate->trials.size()];
      Trial& trial = candidate->trials.emplace_back();
      for (const std::size_t index : candidate->points) {
        for (Case& subject : trial.emplace_back(points_[index]).cases) {
          subject.runs = std::max(std::min(subject.runs, fewest_runs), subject.runs / divisor);
        }
      }
      trials.push_back(&trial);
    }
    run_trials(trials);
  }

  bool holds_on_fresh_seed(const Candidate& candidate) {
    Trial trial;
    for (const std::size_t index : candidate.points) {
      for (Case& subject : trial.emplace_back(points_[index]).cases) {
        subject.seed = result_.fresh_seed;
      }
    }
    run_trials({&trial});
    result_.unconfirmed += meets_all(trial) ? 0 : 1;
    return meets_all(trial);
  }

  [[nodiscard]] std::vector<double> penalties(const Trial& trial) const {
    std::vector<double> sums(objectives_.size());
    for (const Point& point : trial) {
      for (std::size_t i = 0; i < sums.size(); ++i) {
        sums[i] += penalty(point.scores[i], objectives_[i]);
      }
    }
    return sums;
  }

  /// How far chance could have moved the difference in `penalties`; infinite if that is unknown.
  [[nodiscard]] double margin(const Trial& a, const Trial& b, const Objective& objective) const {
    double total = 0;
    for (std::size_t point = 0; point < a.size(); ++point) {
      for (std::size_t i = 0; i < a[point].results.size(); ++i) {
        const Summary& summary = a[point].results[i];
        const auto difference =
            paired_difference(summary, b[point].results[i], summary.index_of(objective.metric));
        if (!difference) continue;
        if (!difference->interval) return std::numeric_limits<double>::infinity();
        total += (difference->interval->high - difference->value) /
                 static_cast<double>(a[point].results.size());
      }
    }
    return total;
  }

  [[nodiscard]] bool might_win(const Candidate& candidate) const {
    const Trial& trial = candidate.trials.back();
    for (const Point& point : trial) {
      if (std::any_of(point.results.begin(), point.results.end(), clearly_fails)) return false;
    }
    if (best_ == nullptr) return true;
    const Trial& rival = best_->trials[candidate.trials.size() - 1];
    const std::vector<double> own = penalties(trial);
    const std::vector<double> rivals = penalties(rival);
    for (std::size_t i = 0; i < objectives_.size(); ++i) {
      const double chance = margin(trial, rival, objectives_[i]);
      if (own[i] != rivals[i] || chance != 0) return own[i] <= rivals[i] + chance;
    }
    return false;
  }

  std::vector<Point>& points_;
  const std::vector<Objective>& objectives_;
  const CaseRunner& run_;
  std::vector<Candidate> candidates_;
  std::vector<std::uint32_t> divisors_;  // each stage has this fraction of the runs
  const Candidate* best_ = nullptr;
  BestPolicy result_;
};

}  // namespace

BestPolicy find_best_policy(std::vector<Point>& points, const std::vector<Axis>& axes,
                            const std::vector<Objective>& objectives, const CaseRunner& run) {
  return Search(points, axes, objectives, run).finish();
}

}  // namespace retrysim
