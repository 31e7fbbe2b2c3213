#include "sim/engine/portable_math.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

namespace retrysim::portable {
namespace {

constexpr int mantissa_bits = 52;
constexpr std::int64_t exponent_bias = 1023;
constexpr int table_bits = 7;
constexpr std::size_t table_size = std::size_t{1} << table_bits;

struct LogEntry {
  double inverse;
  double log;
};

// The middle of each slice of [1, 2), by the series log c = 2 atanh((c - 1) / (c + 1)).
constexpr auto log_table = [] {
  std::array<LogEntry, table_size> table{};
  for (std::size_t i = 0; i < table_size; ++i) {
    const double centre = 1 + (static_cast<double>(i) + 0.5) / table_size;
    const double z = (centre - 1) / (centre + 1);
    double sum = 0;
    for (int odd = 41; odd > 0; odd -= 2) sum = sum * z * z + 1.0 / odd;
    table[i] = {1 / centre, 2 * z * sum};
  }
  return table;
}();

// 2^(i / table_size), by Taylor's series.
constexpr auto exp_table = [] {
  std::array<double, table_size> table{};
  for (std::size_t i = 0; i < table_size; ++i) {
    const double x = static_cast<double>(i) * std::numbers::ln2 / table_size;
    table[i] = 1;
    for (int n = 24; n > 0; --n) table[i] = 1 + table[i] * x / n;
  }
  return table;
}();

/// In pairs of terms, which the CPU can work out side by side.
double quintic(const std::array<double, 6>& highest_first, double x) {
  const auto pair = [&](std::size_t first) {
    return highest_first[first] * x + highest_first[first + 1];
  };
  const double x2 = x * x;
  return (pair(4) + pair(2) * x2) + pair(0) * (x2 * x2);
}

}  // namespace

double log(double x) {
  const auto bits = std::bit_cast<std::int64_t>(x);
  const std::int64_t fraction = bits & ((std::int64_t{1} << mantissa_bits) - 1);
  const LogEntry& entry =
      log_table[static_cast<std::size_t>(fraction >> (mantissa_bits - table_bits))];
  const double r =
      std::bit_cast<double>(fraction | (exponent_bias << mantissa_bits)) * entry.inverse - 1;
  const double r2 = r * r;
  const auto exponent = static_cast<double>((bits >> mantissa_bits) - exponent_bias);
  return (exponent * std::numbers::ln2 + entry.log + r) +
         r2 * ((r * (1.0 / 3) - 0.5) + r2 * (r * 0.2 - 0.25));
}

double exp(double x) {
  if (x > 709) return std::numeric_limits<double>::infinity();
  if (x < -708) return 0;
  constexpr double step = std::numbers::ln2 / table_size;
  constexpr double rounder =
      0x1.8p52;  // a sum with this has no fraction, and the integer in its low bits
  const double rounded = x * (1 / step) + rounder;
  const std::int64_t steps =
      std::bit_cast<std::int64_t>(rounded) - std::bit_cast<std::int64_t>(rounder);
  const double r = x - (rounded - rounder) * step;
  const double r2 = r * r;
  const auto scale =
      std::bit_cast<double>(((steps >> table_bits) + exponent_bias) << mantissa_bits);
  return scale * exp_table[static_cast<std::size_t>(steps) % table_size] *
         ((1 + r) + r2 * ((0.5 + r * (1.0 / 6)) + r2 * (1.0 / 24)));
}

double power(double base, unsigned long long exponent) {
  double result = 1;
  if (base == 2 && exponent < 63) return static_cast<double>(std::int64_t{1} << exponent);
  for (; exponent != 0; exponent /= 2) {
    result *= exponent % 2 == 1 ? base : 1;
    base *= base;
  }
  return result;
}

// Peter Acklam's rational approximation.
double normal_quantile(double p) {
  constexpr std::array centre_top{-3.969683028665376e+01, 2.209460984245205e+02,
                                  -2.759285104469687e+02, 1.383577518672690e+02,
                                  -3.066479806614716e+01, 2.506628277459239e+00};
  constexpr std::array centre_bottom{-5.447609879822406e+01, 1.615858368580409e+02,
                                     -1.556989798598866e+02, 6.680131188771972e+01,
                                     -1.328068155288572e+01, 1.0};
  constexpr std::array tail_top{-7.784894002430293e-03, -3.223964580411365e-01,
                                -2.400758277161838e+00, -2.549732539343734e+00,
                                4.374664141464968e+00,  2.938163982698783e+00};
  constexpr std::array tail_bottom{0.0,
                                   7.784695709041462e-03,
                                   3.224671290700398e-01,
                                   2.445134137142996e+00,
                                   3.754408661907416e+00,
                                   1.0};
  constexpr double tail = 0.02425;
  if (p > tail && p < 1 - tail) {
    const double q = p - 0.5;
    return q * quintic(centre_top, q * q) / quintic(centre_bottom, q * q);
  }
  const double q = std::sqrt(-2 * log(p < 0.5 ? p : 1 - p));
  const double z = quintic(tail_top, q) / quintic(tail_bottom, q);
  return p < 0.5 ? z : -z;
}

}  // namespace retrysim::portable
