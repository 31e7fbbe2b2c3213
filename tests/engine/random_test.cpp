#include "sim/engine/random.hpp"

#include <cmath>

#include "sim/engine/distribution.hpp"
#include "sim/engine/portable_math.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

TEST_CASE("portable log, exp and normal quantiles agree with the C library") {
  for (int i = 1; i < 2000; ++i) {
    const double u = RandomKey(1).uniform(Purpose::latency, static_cast<unsigned>(i));
    const double x = std::ldexp(u, i % 120 - 60);
    REQUIRE(portable::log(x) == Approx(std::log(x)).epsilon(1e-14).margin(1e-14));
    REQUIRE(portable::exp(u * 200 - 100) ==
            Approx(std::exp(u * 200 - 100)).epsilon(1e-12).scale(0));
    const double p = i % 2 == 0 ? u : std::pow(u, 6);
    REQUIRE(std::erfc(-portable::normal_quantile(p) / std::sqrt(2)) / 2 ==
            Approx(p).epsilon(2e-7).scale(0));
  }
  CHECK(portable::power(2, 10) == 1024);
  CHECK(portable::power(1.5, 3) == 3.375);
  CHECK(std::isinf(portable::power(2, 5000)));
}

TEST_CASE("draws for neighbouring keys are uniform and independent") {
  using Draw = std::function<double(std::uint64_t)>;
  const RandomKey root(7);
  const Draw base = [&](std::uint64_t i) { return root.child(i).uniform(Purpose::fault, 1); };
  const std::vector<Draw> neighbours{
      [&](std::uint64_t i) { return root.child(i + 1).uniform(Purpose::fault, 1); },
      [&](std::uint64_t i) { return root.child(i).uniform(Purpose::fault, 2); },
      [&](std::uint64_t i) { return root.child(i).uniform(Purpose::latency, 1); },
      [&](std::uint64_t i) { return RandomKey(8).child(i).uniform(Purpose::fault, 1); }};
  for (const Draw& neighbour : neighbours) {
    std::array<double, 256> cells{};
    for (std::uint64_t i = 0; i < 256'000; ++i) {
      ++cells.at(static_cast<std::size_t>(base(i) * 16) * 16 +
                 static_cast<std::size_t>(neighbour(i) * 16));
    }
    double chi_square = 0;
    for (const double count : cells) chi_square += (count - 1000) * (count - 1000) / 1000;
    CHECK(chi_square == Approx(255).margin(4 * std::sqrt(2 * 255)));
  }
}

TEST_CASE("each distribution has the quantiles that define it") {
  const auto ms = [](const Distribution& distribution, double fraction) {
    return to_milliseconds(distribution.quantile(fraction));
  };
  CHECK(ms(Distribution::uniform(second, 3 * second), 0.25) == 1500);
  CHECK(ms(Distribution::exponential(second), 0.5) == Approx(1000 * std::log(2)));
  CHECK(ms(Distribution::normal(second, second), 0.975) == Approx(2959.964));
  CHECK(ms(Distribution::normal(second, second), 0.1) == 0);
  const auto lognormal = Distribution::percentiles({{0.5, 100 * millisecond}, {0.99, second}});
  CHECK(ms(lognormal, 0.99) == Approx(1000));
  CHECK(ms(lognormal, 0.01) == Approx(10));
  const auto measured = Distribution::percentiles(
      {{0.1, 0}, {0.5, 20 * millisecond}, {0.9, 50 * millisecond}, {0.999, second}}, 0, 2 * second);
  CHECK(ms(measured, 0.05) == 0);
  CHECK(ms(measured, 0.5) == Approx(20));
  CHECK(ms(measured, 0.9) == Approx(50));
  CHECK(ms(measured, 0.9999999) == 2000);
}

}  // namespace
}  // namespace retrysim::testing
