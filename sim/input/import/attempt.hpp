#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

#include "sim/engine/time.hpp"
#include "sim/input/import/remarks.hpp"

namespace retrysim::importing {

/// What a client saw of one attempt.
struct Observed {
  enum class End : std::uint8_t {
    response,
    reset,
    refused,
    timeout,
    cancelled,  // the client stopped waiting for another reason
    unsent,     // its own breaker or the like held the request back
  };

  End end = End::response;
  std::uint16_t status = 200;
  std::string grpc;  // the name of a failure's gRPC status, in place of `status`

  [[nodiscard]] bool succeeded() const { return end == End::response && status < 400; }
  /// Then its latency is only a lower bound.
  [[nodiscard]] bool unanswered() const { return end == End::timeout || end == End::cancelled; }
  friend bool operator<(const Observed& a, const Observed& b) {
    return std::tie(a.end, a.status, a.grpc) < std::tie(b.end, b.status, b.grpc);
  }
};

/// One request in a log, a trace or a HAR file.
struct Attempt {
  Location where;
  std::string run;  // of a simulation; different runs do not share a clock
  std::string workflow;
  std::string call;  // equal for the attempts of one call; need not be unique
  std::string dependency;
  std::string caller;  // the service that sent it, if the file has several
  std::string span;
  std::string parent_span;
  std::string tool;
  std::optional<std::uint32_t> turn;
  bool is_retry = false;
  bool write = false;
  std::optional<Nanos> start;
  bool has_whole_seconds = false;  // in its timestamp, which may then have been rounded
  Nanos latency = 0;
  Observed observed;
  std::optional<Nanos> retry_after;
  std::uint32_t input_tokens = 0;
  std::uint32_t output_tokens = 0;
};

/// Turns attempts, in any order, into a scenario. Its memory does not grow with their number.
class ScenarioMaker {
 public:
  virtual ~ScenarioMaker() = default;
  virtual void add(const Attempt& attempt) = 0;
  /// Needs at least one attempt. `file` is where remarks about the whole of it go.
  virtual Json finish(const Location& file, Remarks& remarks) = 0;
};

/// From a status, which is a number or a gRPC name, and an error's type. Either may be null.
Observed observe(const Json& status, const std::string& error_type, const Location& where,
                 Remarks& remarks);

/// Its keys in a script step or a fault, less the latency.
Json outcome_json(const Observed& observed, bool write);

/// Says what `outcome_json` takes for granted about writes.
void remark_on_writes(const Location& file, Remarks& remarks);

/// POST, PUT, PATCH and DELETE.
bool is_write_method(const std::string& method);

/// The host and port of a URL, without the credentials, path or query; empty if it has none.
std::string host_of(const std::string& url);

/// An ISO 8601 time such as "2026-03-01T09:30:00.25+01:00", since 1970.
std::optional<Nanos> parse_time(const std::string& text);

/// A Retry-After that is a number of seconds.
std::optional<Nanos> retry_after_seconds(const std::string& text);

/// A number of milliseconds, short of overflow. Throws InputError.
Nanos milliseconds_of(const Json& value);

}  // namespace retrysim::importing
