#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "sim/serve/departures.hpp"
#include "sim/serve/observations.hpp"
#include "sim/serve/server.hpp"

namespace retrysim {

struct SessionPlan {
  std::shared_ptr<const Scenario> written;
  Case served;                           // from `served_case`
  std::shared_ptr<const Policy> policy;  // to compare the client with; may be null
  Nanos tolerance = 0;
  std::size_t max_events = 0;
  ServerOptions server;
};

/// All that a server saw of a real client.
struct Session {
  ServerRecord record;
  Observations seen;
  std::vector<PastCall> calls;
  std::optional<std::vector<TraceEvent>> events;  // none if there were more than `max_events`
  std::vector<Departure> departures;

  /// False if the client was cut short, or some of its requests may have gone uncounted.
  [[nodiscard]] bool is_whole(bool has_command) const;
};

/// `log` sees every event but the ends of the client's calls, whose reasons a server cannot know.
Session run_session(const SessionPlan& plan, Observer& log);

}  // namespace retrysim
