// OTLP/JSON traces. The input is a list of spans.
#include "tests/fuzz/import_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim::fuzzing;
  import_as_recording(R"({"resourceSpans": [{"scopeSpans": [{"spans": [)" + text_of(data, size) +
                      "]}]}]}");
  return 0;
}
