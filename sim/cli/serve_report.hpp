// The reports of `serve`. They are made from hashes and counts, and hold nothing a client sent.
#pragma once

#include <string>
#include <vector>

#include "sim/json/json.hpp"
#include "sim/report/document.hpp"
#include "sim/serve/session.hpp"

namespace retrysim::cli {

/// Why the session is not a pass; empty if it is. Departures count only if `strict`.
std::vector<std::string> session_problems(const SessionPlan& plan, const Session& session,
                                          bool strict);
/// What a reader must know before trusting the figures.
std::vector<Note> session_notes(const SessionPlan& plan, const Session& session);
std::string departure_text(const Departure& departure);
std::string blindness_text(Blindness why);

Document session_document(const SessionPlan& plan, const Session& session,
                          const std::vector<std::string>& problems);
Json session_json(const SessionPlan& plan, const Session& session,
                  const std::vector<std::string>& problems);

}  // namespace retrysim::cli
