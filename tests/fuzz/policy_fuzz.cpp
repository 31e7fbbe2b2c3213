// Policies. One that is accepted is also shown, and played against a service that keeps failing.
#include "sim/analysis/experiment.hpp"
#include "sim/input/loader.hpp"
#include "sim/input/policy_format.hpp"
#include "sim/json/json_text.hpp"
#include "sim/report/policy_report.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim;
  fuzzing::allow_refusal([&] {
    Sources no_files(Sources::Contents{});
    Loader loader(no_files);
    static const Study failing =
        loader.parse_study(R"({"calls": [{"to": "a", "write": true, "repeat": 3}],
        "dependencies": {"a": {"script": [{"status": 503}, {"status": 429, "retry_after": "2s"}, {"fault": "hang"}]}}})");
    const auto policy = loader.parse_policy(fuzzing::text_of(data, size));
    policy_document(*policy, formats::with_policy_defaults(parse_json(policy->source, "policy")));
    trace_run({.scenario = failing.scenario, .policy = policy}, 1, 200);
  });
  return 0;
}
