#include "sim/analysis/breaking_point.hpp"

#include <algorithm>

namespace retrysim {

BreakingPoint find_breaking_point(std::size_t count,
                                  const std::function<std::vector<Case>(std::size_t)>& cases_at,
                                  const CaseRunner& run) {
  // The number of runs stays fixed, since it decides how strict "in every run" is.
  // The middle counts too: a probability is random there, and not at 0 or 1.
  const Axis samples{"", {"0", std::to_string(count / 2), std::to_string(count - 1)}};
  const std::vector<Point> ends =
      grid({samples}, [&](const Values& index) { return cases_at(std::stoul(index[0])); });
  const auto probe = [&](std::size_t index, std::uint32_t replica) {
    Point point{.values = {}, .cases = cases_at(index)};
    for (std::size_t i = 0; i < point.cases.size(); ++i) {
      point.cases[i].runs = ends[0].cases[i].runs;
      point.cases[i].seed += replica;
    }
    evaluate({&point}, {}, run);
    return point;
  };

  BreakingPoint result;
  Point low = probe(0, 0);
  const bool low_holds = low.meets_expectations;
  if (low_holds == probe(count - 1, 0).meets_expectations) {
    result.shape =
        low_holds ? BreakingPoint::Shape::always_holds : BreakingPoint::Shape::never_holds;
    if (!low_holds) result.failure = std::move(low.results);
    return result;
  }
  const auto is_random = [](const Point& end) {
    return std::any_of(end.cases.begin(), end.cases.end(),
                       [](const Case& subject) { return subject.is_random(); });
  };
  result.seeds = std::any_of(ends.begin(), ends.end(), is_random) ? breaking_point_seeds : 1;

  // Steps count from the end that holds.
  const auto index_at = [&](std::size_t step) { return low_holds ? step : count - 1 - step; };
  std::vector<std::size_t> first_failing_steps;
  for (std::uint32_t replica = 0; replica < result.seeds; ++replica) {
    std::size_t first = replica == 0 ? 1 : 0;
    for (std::size_t last = replica == 0 ? count - 1 : count; first < last;) {
      const std::size_t middle = (first + last) / 2;
      if (probe(index_at(middle), replica).meets_expectations) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    first_failing_steps.push_back(first);
  }
  const auto [earliest, latest] =
      std::minmax_element(first_failing_steps.begin(), first_failing_steps.end());
  result.last_holding = index_at(first_failing_steps[0] - 1);
  result.first_failing = index_at(first_failing_steps[0]);
  if (*earliest > 0) result.surely_holding = index_at(*earliest - 1);
  if (*latest < count) result.surely_failing = index_at(*latest);
  result.failure = probe(index_at(first_failing_steps[0]), 0).results;
  return result;
}

}  // namespace retrysim
