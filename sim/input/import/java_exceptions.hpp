#pragma once

#include "sim/input/import/failures.hpp"
#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

/// The failures that a resilience4j component acts on. Any of the settings may be null.
struct ExceptionFilter {
  const Json& listed;
  const Json& predicate;
  const Json& ignored;
  bool has_time_limiter;

  [[nodiscard]] bool narrows() const;
  [[nodiscard]] Failures ignored_failures(Remarks& remarks) const;
  [[nodiscard]] Failures failures(Remarks& remarks) const;
};

}  // namespace retrysim::importing
