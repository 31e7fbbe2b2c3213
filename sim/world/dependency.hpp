#pragma once

#include <deque>

#include "sim/policy/ranks.hpp"
#include "sim/world/outcome_picker.hpp"
#include "sim/world/stage.hpp"

namespace retrysim {

/// A server, and the network between it and its clients. A client that leaves does not stop it.
/// Functions that return a time return when the answer is certain to have come, or `never`.
class Dependency final : public Target {
 public:
  Dependency(Stage& stage, std::size_t index, Ranks ranks);

  void reset();
  void set_downstream(const Step* first) { downstream_ = first; }
  [[nodiscard]] Ranks ranks() const { return ranks_; }
  [[nodiscard]] const DependencySpec& spec() const { return spec_; }

  [[nodiscard]] bool has_committed_since(const Request& request) const {
    return request.version_read != version_;
  }

  /// `call` must be a Flow.
  Nanos start(Caller& caller, Call& call, IdempotencyKey key) override;
  void downstream_ended(Request& request, bool succeeded);

 private:
  friend struct Request;

  // The client's end of the connection, in connection.cpp.
  void reply(Request& request);
  void deliver(Request& request);
  void abandon(Request& request, Cut why);
  void release(Request& request);
  [[nodiscard]] Result result_of(const Request& request) const;
  void publish_attempt(TraceEvent::Kind kind, const Request& request, std::optional<Cut> cut) const;

  // Queueing and service, in dependency.cpp.
  Nanos arrive(Request& request);
  void enqueue(Request& request);
  void leave_queue();
  void drop(Request& request);
  Nanos serve(Request& request, bool may_end_at_once);
  void end_service(Request& request);
  void complete(Request& request);
  void serve_next();
  void charge(const Request& request, bool for_tokens);
  void publish_service(const Request& request) const;

  // Idempotency keys and side effects, in writes.cpp.
  bool check_key(Request& request);
  void finish_write(Request& request);
  void commit(Request& request);
  void wake_key_waiters(const Request& holder);

  Wide& count(DependencyCount which) { return counts_[static_cast<std::size_t>(which)]; }

  Stage& stage_;
  const DependencySpec& spec_;
  std::size_t index_;
  Wide* counts_;
  Ranks ranks_;
  bool has_network_;
  OutcomePicker picker_;
  const Step* downstream_ = nullptr;
  std::deque<Request*> queue_;  // dropped requests stay until they reach an end
  std::uint32_t queued_ = 0;
  std::uint32_t busy_workers_ = 0;
  std::uint32_t version_ = 0;
};

}  // namespace retrysim
