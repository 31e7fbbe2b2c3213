#include "sim/world/outcome.hpp"

namespace retrysim::canned {
namespace {

Outcome error(std::uint16_t status, const char* code) {
  Outcome outcome;
  outcome.status = status;
  outcome.text.code = code;
  return outcome;
}

}  // namespace

const Outcome success;
const Outcome rate_limited = error(429, "rate_limited");
const Outcome too_large = error(429, "request_too_large");
const Outcome queue_full = error(503, "queue_full");
const Outcome key_in_flight = error(409, "key_in_flight");
const Outcome key_reused = error(422, "key_reused");
const Outcome write_conflict = error(409, "write_conflict");
const Outcome downstream_failed = error(503, "downstream_failed");

}  // namespace retrysim::canned
