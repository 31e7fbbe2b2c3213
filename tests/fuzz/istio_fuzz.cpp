// Istio's resources. The input follows the head of a VirtualService.
#include "tests/fuzz/import_support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace retrysim::fuzzing;
  import_as_config("kind: VirtualService\nspec:\n  http:\n  - " + text_of(data, size),
                   "istio.yaml");
  return 0;
}
