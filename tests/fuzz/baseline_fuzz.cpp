// Baselines. One that is accepted is also written out again, and held against some results.
#include "sim/analysis/experiment.hpp"
#include "sim/analysis/verdict.hpp"
#include "sim/input/baseline_file.hpp"
#include "sim/input/loader.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim;
  static const std::vector<Summary> results = [] {
    Sources no_files(Sources::Contents{});
    return run_cases(cases_of(Loader(no_files).study("short-outage")), {.jobs = 1});
  }();
  fuzzing::allow_refusal([&] {
    const Baseline baseline = parse_baseline(fuzzing::text_of(data, size), "baseline");
    baseline_text(baseline);
    judge(results, &baseline);
  });
  return 0;
}
