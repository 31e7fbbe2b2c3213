// resilience4j's settings, as YAML and as properties.
#include "tests/fuzz/import_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim::fuzzing;
  import_as_config("resilience4j.retry.instances.a:\n " + text_of(data, size), "application.yml");
  import_as_config("resilience4j.retry.instances.a." + text_of(data, size),
                   "application.properties");
  return 0;
}
