#pragma once

#include <vector>

#include "sim/analysis/metric.hpp"
#include "sim/analysis/study.hpp"
#include "sim/world/choice_point.hpp"

namespace retrysim {

/// What a search is asked, and so what it must keep track of.
class Question {
 public:
  /// Throws InputError for a metric or a policy that a search cannot cover.
  explicit Question(const Case& subject);

  [[nodiscard]] bool is_violated(const std::vector<Wide>& counts) const;
  /// Equal for two points that can be merged into the later one.
  [[nodiscard]] std::uint64_t state_of(const ChoicePoint& point) const;

  std::vector<const Policy*> policies;
  DigestScope scope;
  bool commits_matter = false;
  bool is_unlimited = false;  // some layer has no limit on attempts
  /// A state that comes again after more attempts has nothing new to show.
  bool can_close_cycles = false;
  /// A lone call that has more of its outermost deadline left can do all that one with less can,
  /// and more. So the earliest way to each state settles every upper bound on a count, and the
  /// settings themselves must settle those on time.
  bool earliest_is_enough = false;
  bool has_opaque_state = false;  // a rule written in C++

 private:
  struct Bound {
    Metric metric;
    Expectation expectation;
  };

  void survey_policies(const Case& subject);

  std::vector<Bound> bounds_;
  bool needs_exact_time_ = false;
};

}  // namespace retrysim
