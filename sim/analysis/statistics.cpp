#include "sim/analysis/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>

#include "sim/engine/portable_math.hpp"

namespace retrysim {

double t_quantile(double degrees_of_freedom, double tail) {
  namespace policies = boost::math::policies;
  const boost::math::students_t_distribution<double,
                                             policies::policy<policies::promote_double<false>>>
      t(degrees_of_freedom);
  const double exact = boost::math::quantile(boost::math::complement(t, tail));
  double scale = 1e5;
  while (exact * scale >= 1e6) scale /= 10;
  return std::round(exact * scale) / scale;
}

double standard_error(const std::vector<double>& residuals) {
  if (residuals.size() < 2) return 0;
  double squares = 0;
  for (const double residual : residuals) squares += residual * residual;
  const auto groups = static_cast<double>(residuals.size());
  return std::sqrt(squares * groups / (groups - 1));
}

Interval score_interval(double mean, double error, double t) {
  if (error == 0) return {mean, mean};
  const double shift = t * t * error * error / mean / 2;
  const double half_width = std::sqrt(t * t * error * error + shift * shift);
  return {mean + shift - half_width, mean + shift + half_width};
}

Interval proportion_interval(double proportion, double error, double t) {
  if (error == 0) return {proportion, proportion};
  const double weight = t * t * error * error / (proportion * (1 - proportion));
  const double centre = (proportion + weight / 2) / (1 + weight);
  const double half_width = std::sqrt(t * t * error * error + weight * weight / 4) / (1 + weight);
  return {std::max(0.0, centre - half_width), std::min(1.0, centre + half_width)};
}

double rounded(double value, int digits) {
  return std::stod(fmt::format("{:.{}g}", value, digits));
}

double unseen_event_bound(std::uint32_t runs) {
  return 1 - portable::exp(portable::log(0.05) / runs);
}

}  // namespace retrysim
