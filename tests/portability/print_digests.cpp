#include <cstdio>

#include "tests/portability/digests.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): that is the failure
int main() { return std::fputs(retrysim::testing::digests().c_str(), stdout) < 0 ? 1 : 0; }
