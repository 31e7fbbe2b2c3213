// Shards, and the tallies within them, which a checksum would otherwise keep from the fuzzer.
#include "sim/input/loader.hpp"
#include "sim/input/shard_file.hpp"
#include "tests/fuzz/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim;
  static const Case subject = [] {
    Sources no_files(Sources::Contents{});
    return cases_of(Loader(no_files).study("short-outage")).back();
  }();
  static const auto metrics =
      std::make_shared<const std::vector<Metric>>(metrics_of(*subject.scenario));
  const std::string text = fuzzing::text_of(data, size);
  fuzzing::allow_refusal([&] { parse_shard(text, "shard"); });
  fuzzing::allow_refusal([&] {
    const Tally tally = parse_tally(text, CountLayout(*subject.scenario));
    summarize(subject, metrics, {tally, tally});
  });
  return 0;
}
