#include <fmt/core.h>

#include <algorithm>

#include "sim/engine/portable_math.hpp"
#include "sim/input/value_formats.hpp"

namespace retrysim::formats {
namespace {

using Percentile = Distribution::Percentile;

struct TwoDurations {
  Nanos first = 0;
  Nanos second = 0;
};

/// "p50", "p99.9" and "p999"; "min" and "p0" are 0; "max" and "p100" are 1.
std::optional<double> fraction_named(std::string name) {
  if (name == "min") return 0;
  if (name == "max" || name == "p100") return 1;
  if (!name.starts_with('p') || name.size() < 2 || name.size() > 9) return std::nullopt;
  name.erase(0, 1);
  const std::size_t point = name.find('.');
  if (point != std::string::npos) name.erase(point, 1);
  if (name.empty() || name.find_first_not_of("0123456789") != std::string::npos ||
      (point != std::string::npos && point > 2)) {
    return std::nullopt;
  }
  const std::size_t whole_digits = std::min({point, name.size(), std::size_t{2}});
  return std::stoi(name) / portable::power(10, name.size() - whole_digits + 2);
}

Distribution read_percentiles(const Json& json, Reading& reading) {
  const std::size_t mistakes_before = reading.mistakes.size();
  std::vector<Percentile> points;
  for (const Json& item : json.items) {
    const auto fraction = fraction_named(item.key);
    if (!fraction) {
      reading.fail_at_key(
          item, in_quotes(item.key) +
                    R"( is not a percentile; use "p50", "p99.9", "min", "max" and the like)");
    }
    points.push_back({fraction.value_or(0), duration().read(item, reading)});
  }
  if (reading.mistakes.size() != mistakes_before) return {};
  std::stable_sort(points.begin(), points.end(), [](const Percentile& a, const Percentile& b) {
    return a.fraction < b.fraction;
  });
  const auto out_of_order = [](const Percentile& a, const Percentile& b) {
    return a.fraction == b.fraction || a.value > b.value;
  };
  if (std::adjacent_find(points.begin(), points.end(), out_of_order) != points.end()) {
    reading.fail(json, "each percentile must be given once, and be no shorter than those below it");
    return {};
  }
  const Nanos low = !points.empty() && points.front().fraction == 0 ? points.front().value : 0;
  const Nanos high = !points.empty() && points.back().fraction == 1 ? points.back().value : never;
  std::erase_if(points,
                [](const Percentile& point) { return point.fraction == 0 || point.fraction == 1; });
  if (points.size() >= 2) return Distribution::percentiles(points, low, high);
  reading.fail(
      json, R"("percentiles" needs at least two besides "min" and "max", such as "p50" and "p99")");
  return {};
}

Format<Distribution> make_format() {
  const auto uniform = checked(list(duration(), 2, 2),
                               [](std::vector<Nanos>& ends, const Json& json, Reading& reading) {
                                 if (ends[0] > ends[1]) {
                                   reading.fail(json, "the shorter duration comes first");
                                 }
                               });
  const auto normal =
      Object<TwoDurations>("a normal distribution")
          .key("mean", duration(), &TwoDurations::first,
               "The mean, before values are clamped at 0.")
          .required()
          .key("stddev", duration(), &TwoDurations::second, "The standard deviation.")
          .required()
          .format();
  const auto lognormal =
      checked(Object<TwoDurations>("a lognormal distribution")
                  .key("p50", positive_duration(), &TwoDurations::first, "The median.")
                  .required()
                  .key("p99", positive_duration(), &TwoDurations::second, "The 99th percentile.")
                  .required()
                  .format(),
              [](TwoDurations& ends, const Json& json, Reading& reading) {
                if (ends.first > ends.second) {
                  reading.fail(json, R"("p99" must be no shorter than "p50")");
                }
              });
  const auto kinds =
      Object<Distribution>("a distribution")
          .key(
              "uniform", uniform,
              [](Distribution& to, const std::vector<Nanos>& ends) {
                if (ends.size() == 2) to = Distribution::uniform(ends[0], ends[1]);
              },
              "The shortest and the longest.")
          .excludes({"exponential", "normal", "lognormal", "percentiles"})
          .key(
              "exponential", duration(),
              [](Distribution& to, Nanos mean) { to = Distribution::exponential(mean); },
              "The mean.")
          .excludes({"normal", "lognormal", "percentiles"})
          .key(
              "normal", normal,
              [](Distribution& to, TwoDurations from) {
                to = Distribution::normal(from.first, from.second);
              },
              "Clamped at 0.")
          .excludes({"lognormal", "percentiles"})
          .key(
              "lognormal", lognormal,
              [](Distribution& to, TwoDurations from) {
                to = Distribution::percentiles({{0.5, from.first}, {0.99, from.second}});
              },
              "A long tail, as most services have.")
          .excludes({"percentiles"})
          .key(
              "percentiles", Format<Distribution>{map_shape(duration().shape), read_percentiles},
              [](Distribution& to, Distribution from) { to = std::move(from); },
              R"(Measured percentiles, such as {"p50": "20ms", "p99": "1s"}.)")
          .at_least_one_of({"uniform", "exponential", "normal", "lognormal", "percentiles"})
          .format();
  return either(convert(duration(), Distribution::constant), kinds);
}

const Format<Distribution>& full_format() {
  static const Format<Distribution> format = make_format();
  return format;
}

}  // namespace

Format<Distribution> distribution() {
  const Shape& shape = full_format().shape;
  return {reference_shape("distribution", shape.types, shape.expected),
          [](const Json& json, Reading& reading) { return full_format().parse(json, reading); }};
}

Json distribution_schema() { return full_format().shape.schema(false); }

}  // namespace retrysim::formats
