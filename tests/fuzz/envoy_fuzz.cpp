// Envoy's routes. The input is a whole file, and then a route's action.
#include "tests/fuzz/import_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim::fuzzing;
  import_as_config(text_of(data, size), "envoy.yaml");
  import_as_config("{routes: [{route: {" + text_of(data, size) + "}}]}", "envoy.yaml");
  return 0;
}
