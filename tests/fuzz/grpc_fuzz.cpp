// gRPC service configs. The input is a method's settings, and then a whole file.
#include "tests/fuzz/import_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim::fuzzing;
  import_as_config(
      R"({"methodConfig": [{"name": [{"service": "a"}], )" + text_of(data, size) + "}]}",
      "config.json");
  import_as_config(text_of(data, size), "config.json");
  return 0;
}
