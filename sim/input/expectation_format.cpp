#include "sim/input/scenario_formats.hpp"

namespace retrysim::formats {
namespace {

Format<Expectation> bounds(bool may_be_mean) {
  Format<double> value = number(0, 1e300);
  value.shape.expected = "a number";
  Object<Expectation> range("a range");
  range.key("min", value, &Expectation::min, "The lowest value allowed.")
      .key("max", value, &Expectation::max, "The highest value allowed.")
      .at_least_one_of({"min", "max"});
  if (may_be_mean) {
    range
        .key(
            "mean", bounds(false),
            [](Expectation& to, Expectation from) {
              to = std::move(from);
              to.on_mean = true;
            },
            "Bounds the average of the runs, and not each run.")
        .excludes({"min", "max"})
        .at_least_one_of({"min", "max", "mean"});
  }
  return either(
      convert(value, [](double exact) { return Expectation{.min = exact, .max = exact}; }),
      checked(range.format(), [](Expectation& expectation, const Json& json, Reading& reading) {
        if (expectation.min && expectation.max && *expectation.min > *expectation.max) {
          reading.fail(json, R"("min" must not be above "max")");
        }
      }));
}

}  // namespace

Format<std::vector<Expectation>> expectations() {
  const auto one = bounds(true);
  return {map_shape(one.shape), [one](const Json& json, Reading& reading) {
            std::vector<Expectation> all;
            for (const Json& item : json.items) {
              Expectation& expectation = all.emplace_back(one.read(item, reading));
              expectation.metric = item.key;
              expectation.file = Location{item.where.origin}.text();
              expectation.line = item.key_where.line;
            }
            return all;
          }};
}

}  // namespace retrysim::formats
