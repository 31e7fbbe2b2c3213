#include "tests/portability/digests.hpp"

#include <fstream>
#include <iterator>

#include "tests/support/catch.hpp"

// These pins do not say that results are right; they make any change of them a decision.
// To accept one:
//   cmake --build build/test --target print_digests
//   build/test/tests/print_digests > tests/portability/digests.txt
TEST_CASE("results are byte for byte those that are pinned") {
  std::ifstream file(TESTS_DIR "/portability/digests.txt");
  CHECK(retrysim::testing::digests() == std::string(std::istreambuf_iterator<char>(file), {}));
}
