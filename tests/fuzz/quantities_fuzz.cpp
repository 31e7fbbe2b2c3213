// Durations, rates, ranges, settings and bounds, as they come from files and command lines.
#include <cstdlib>

#include "sim/input/quantities.hpp"
#include "sim/input/settings.hpp"
#include "sim/input/verify_input.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim;
  const std::string text = fuzzing::text_of(data, size);
  if (const auto duration = parse_duration(text);
      duration && parse_duration(exact_duration(*duration)) != duration) {
    std::abort();
  }
  parse_rate(text);
  fuzzing::allow_refusal([&] { parse_expectation(text); });
  fuzzing::allow_refusal([&] { split_values(parse_setting("vary", text).value); });
  fuzzing::allow_refusal([&] {
    if (const auto range = ValueRange::parse(text);
        range && range->values(range->fractional_sample().has_value()).empty()) {
      std::abort();
    }
  });
  return 0;
}
