// What HTTP requests mean to a scenario, and what its results look like in HTTP.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/serve/live_world.hpp"

namespace retrysim {

constexpr const char* intent_header = "Retrysim-Intent";

/// Hashes a body as it arrives, in pieces of any size, so that no body is kept.
class BodyHash {
 public:
  /// A multipart boundary is left out, since clients draw a new one for each attempt.
  explicit BodyHash(std::string_view content_type = "");

  void add(std::string_view piece);
  [[nodiscard]] std::uint64_t value() const;

 private:
  std::string boundary_;
  std::string held_;  // the latest bytes, which may be the start of a boundary
  std::uint64_t hash_ = 0;
};

struct HttpRequest {
  std::string method;
  std::string target;
  std::string key;     // Idempotency-Key; empty if absent
  std::string intent;  // Retrysim-Intent; empty if absent
  std::uint64_t body_hash = 0;
};

struct HttpResponse {
  unsigned status = 200;
  std::vector<std::pair<std::string, std::string>> headers{};
  std::string body{};
};

/// None if its path names no dependency.
std::optional<Arrival> arrival_of(const HttpRequest& request, const Scenario& scenario);

/// A result as HTTP can carry it: `refused` is a reset, and Retry-After is in whole seconds.
Result over_http(Result result);

/// `result` must be a response.
HttpResponse response_for(const Result& result);
HttpResponse error_response(unsigned status, const std::string& code, const std::string& message);
HttpResponse no_such_dependency(const Scenario& scenario);

}  // namespace retrysim
