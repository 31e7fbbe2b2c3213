// Scenarios. One that is accepted is also played, as far as a timeline goes.
#include "sim/analysis/experiment.hpp"
#include "sim/input/loader.hpp"
#include "sim/report/timeline.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim;
  fuzzing::allow_refusal([&] {
    Sources no_files(Sources::Contents{});
    const Study study = Loader(no_files).parse_study(fuzzing::text_of(data, size));
    if (study.scenario->clients() > 1000) return;
    for (const Case& subject : cases_of(study)) {
      if (const auto events = trace_run(subject, 1, 200)) timeline(*subject.scenario, *events);
    }
  });
  return 0;
}
