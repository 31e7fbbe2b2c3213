#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "sim/analysis/summary.hpp"
#include "sim/world/trace.hpp"

namespace retrysim {

/// A real request, reduced to hashes: nothing that a client sent can reach a report.
struct Arrival {
  std::size_t dependency = 0;
  bool write = false;
  std::uint64_t endpoint = 0;            // method and path
  std::uint64_t payload = 0;             // those, the query and the body
  std::optional<std::uint64_t> label{};  // the intent, if the client names it
  IdempotencyKey key = no_key;
};

/// How far the grouping of requests into intents rests on a guess.
struct Guesses {
  std::size_t intents = 0;
  /// Requests taken for the same intent as an earlier one only because they look alike.
  std::size_t repeats = 0;
  /// Requests taken for a new intent although the last to their endpoint had got no success.
  std::size_t variants = 0;
};

/// The dependencies of a scenario, met by requests from outside in place of its workflows.
/// A call is the requests of one intent, up to the first that gets a success.
class LiveWorld {
 public:
  using Ticket = std::uint64_t;
  using Answer = std::function<void(const Result&)>;

  /// The case's scenario comes from `served_scenario`. Both arguments must outlive this.
  LiveWorld(const Case& subject, Observer& observer);
  ~LiveWorld();

  /// `answer` is called at most once, perhaps before this returns.
  Ticket send(const Arrival& arrival, Answer answer);
  /// The client has gone. Does nothing to a request that has been answered.
  void leave(Ticket ticket);

  /// `never` if nothing is pending.
  [[nodiscard]] Nanos next_time();
  void advance_to(Nanos time);

  /// Cuts the requests that are still open, and lets the servers finish the work they accepted.
  Summary finish();

  [[nodiscard]] std::uint64_t requests() const;
  /// Of each call, in order of beginning.
  [[nodiscard]] const std::vector<std::uint64_t>& payloads() const;
  [[nodiscard]] Guesses guesses() const;

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace retrysim
