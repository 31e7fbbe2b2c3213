// Each system whose config can be imported finds the policies in a file's documents.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

/// One of a file's policies. It is built only when chosen, and points into the documents.
struct Candidate {
  std::string name;
  std::vector<std::string> aliases;
  Location where;
  std::function<Json(Remarks&)> build;
};

using Documents = std::vector<Json>;

/// Names are cut to this, since one may be repeated for every route.
constexpr std::size_t max_name_bytes = 200;

struct Dialect {
  const char* name;
  bool (*recognises)(const Documents& documents);
  /// Where a system has rules for names that the file does not list, `selection` adds that one.
  std::vector<Candidate> (*candidates)(const Documents& documents, const std::string& selection);
};

extern const Dialect grpc_dialect;
extern const Dialect envoy_dialect;
extern const Dialect istio_dialect;
extern const Dialect resilience4j_dialect;

/// For a system whose overall timeout runs on through a wait.
inline void remark_on_last_wait(const Json& policy, const Location& where, Remarks& remarks) {
  if (policy.has("deadline") && policy.has("backoff")) {
    remarks.not_simulated(where,
                          "a wait that would pass the overall timeout; here the call fails when "
                          "that wait would begin, which is sooner");
  }
}

}  // namespace retrysim::importing
