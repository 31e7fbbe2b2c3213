#include "sim/report/tool_result.hpp"

#include <fmt/core.h>

#include "sim/report/escape.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

constexpr std::size_t max_body_columns = 500;

std::string invalid_arguments(const Result& result) {
  const std::string body =
      result.text != nullptr ? shortened(printable(result.text->body), max_body_columns) : "";
  const bool ends_sentence = body.ends_with('.') || body.ends_with('?') || body.ends_with('!');
  return fmt::format("Invalid arguments{}{}{} Correct them and call the tool again.",
                     body.empty() ? "" : ": ", body, ends_sentence ? "" : ".");
}

/// Empty if the failure may pass by itself. A code says more than its status, so codes come first.
std::string lasting_failure(const Result& result) {
  if (result.ending != Ending::response) return "";
  const std::uint16_t status = result.status;
  // Any difference between these would tell the caller that the record exists.
  if (status == 404 || result.code() == "not_owner") {
    return "Not found. Do not retry with the same identifier.";
  }
  if (result.code() == canned::key_reused.text.code) {
    return "This idempotency key was already used for a different request. Do not retry it "
           "unchanged.";
  }
  if (status == 413 || result.code() == canned::too_large.text.code) {
    return "The request is too large ever to be accepted. Send less; do not retry it unchanged.";
  }
  if (status == 410 || status == 412 || result.code() == "FAILED_PRECONDITION") {
    return "It has expired or changed, and nothing was done. Work it out afresh before you go on.";
  }
  if (status == 400 || status == 422) return invalid_arguments(result);
  if (status == 401) return "Not authorised. Do not retry; tell the user that access is needed.";
  if (status == 403) return "Permission denied. Do not retry; tell the user.";
  if (status == 409) {
    return "It conflicts with the current state, and nothing was done. Read the state again first.";
  }
  const bool may_pass = status >= 500 ? status != 501 && status != 505
                                      : status == 408 || status == 425 || status == 429;
  return may_pass ? "" : "The request was refused. Do not retry it unchanged.";
}

}  // namespace

std::string tool_result(const TraceEvent& call_ended) {
  const Result& result = call_ended.result;
  if (result.ok()) {
    return result.replayed
               ? "Already done: this is the result of the earlier request. Do not repeat it."
               : "Done.";
  }
  if (call_ended.disposition == Disposition::outcome_unknown ||
      (call_ended.cut && call_ended.call->write)) {
    return "The outcome is unknown: the write may have taken effect. Check whether it did before "
           "repeating it.";
  }
  if (call_ended.cut) return "No answer came. Go on without this result.";
  if (result.stop == Stop::max_cost || result.stop == Stop::workflow_cost) {
    return "Stopped at the cost limit. Do not retry; report what you have.";
  }
  if (result.stop == Stop::workflow_time) {
    return "Stopped at the time limit. Do not retry; report what you have.";
  }
  if (std::string lasting = lasting_failure(result); !lasting.empty()) return lasting;
  if (result.ending == Ending::breaker_open || result.breaker_open_for > 0) {
    return fmt::format("This tool keeps failing and is switched off {}. Go on without it.",
                       result.breaker_open_for > 0 ? "for " + duration_text(result.breaker_open_for)
                                                   : "until a trial request succeeds");
  }
  if (result.ending == Ending::throttled) {
    return "This tool is overloaded, so the request was held back. Go on without it, or come back "
           "to it later.";
  }
  return fmt::format("Temporarily unavailable after {} in {}. {}",
                     counted(call_ended.attempt, "attempt"),
                     duration_text(call_ended.at - call_ended.start),
                     result.has_retry_after() ? "Wait " + duration_text(result.retry_after) +
                                                    " before another call, or go on without it."
                                              : "Go on without it, or come back to it later.");
}

}  // namespace retrysim
