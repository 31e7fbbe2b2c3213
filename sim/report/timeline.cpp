#include "sim/report/timeline.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "sim/report/escape.hpp"
#include "sim/report/tool_result.hpp"
#include "sim/report/wording.hpp"

namespace retrysim {
namespace {

using Kind = TraceEvent::Kind;

std::string cut_text(Cut cut) {
  constexpr std::array<const char*, cut_names.size()> texts{"timed out",
                                                            "cut by the deadline",
                                                            "cancelled, since another attempt won,",
                                                            "cut by the workflow's time ceiling",
                                                            "still open when the clock stopped,",
                                                            "will never be answered"};
  return texts[static_cast<std::size_t>(cut)];
}

class Narrator {
 public:
  explicit Narrator(const Scenario& scenario) : scenario_(scenario) {}

  /// Empty text for an event that is not worth a line.
  Paragraph tell(const TraceEvent& event) {
    switch (event.kind) {
      case Kind::call_began:
        return call_began(event);
      case Kind::call_ended:
        return call_ended(event);
      case Kind::attempt_began:
        return {fmt::format("  attempt {} sent{}", event.attempt, key_text(event))};
      case Kind::attempt_ended:
        return attempt_ended(event);
      case Kind::retry:
        return retry(event);
      case Kind::rejection:
        return {
            fmt::format("  {} rejects the attempt; nothing is sent{}",
                        event.result.ending == Ending::throttled ? "the throttle" : "the breaker",
                        layer_text(event)),
            Tone::warning};
      case Kind::breaker:
        return breaker(event);
      case Kind::service_ended:
        return service_ended(event);
      case Kind::effect:
        if (!event.duplicate) {
          return {fmt::format("    server: COMMIT by attempt {}", event.attempt), Tone::good};
        }
        return {fmt::format("    server: DUPLICATE COMMIT by attempt {}: {}", event.attempt,
                            duplicate_text(*event.duplicate)),
                Tone::bad};
      case Kind::charge:
        return {
            fmt::format("    server: bills {} for {} {}",
                        value_text(static_cast<double>(event.cost) / money_per_unit, Unit::money),
                        event.tokens_billed ? "the tokens of attempt" : "attempt", event.attempt),
            Tone::quiet};
      case Kind::workflow_began:
      case Kind::workflow_ended:
        break;
    }
    return {event.cut == Cut::workflow_time ? "the workflow stops at its time ceiling" : "",
            Tone::warning};
  }

 private:
  std::string key_text(const TraceEvent& event) {
    if (!event.call->write) return "";
    if (event.key == no_key) return " with no key";
    return fmt::format(
        " with key k{}",
        keys_.try_emplace({event.workflow_id, event.key}, keys_.size() + 1).first->second);
  }

  static std::string layer_text(const TraceEvent& event) {
    return event.layers_within == 0
               ? ""
               : fmt::format(" (outer layer{}{})", event.layer->name.empty() ? "" : " ",
                             event.layer->name);
  }

  [[nodiscard]] Paragraph call_began(const TraceEvent& event) const {
    const CallSpec& call = *event.call;
    std::string text = fmt::format("{} {}", call.write ? "write to" : "call to",
                                   scenario_.dependencies[call.to].name);
    if (!call.name.empty()) text = call.name + ": " + text;
    if (event.made_by != nullptr) {
      text += fmt::format(", by {} for attempt {} of #{}", event.made_by->name,
                          event.parent_attempt, event.parent_call);
    }
    if (call.turn) text += fmt::format(", turn {}", *call.turn);
    if (scenario_.load) text += fmt::format(", workflow {}", event.workflow_id + 1);
    return {text};
  }

  static Paragraph call_ended(const TraceEvent& event) {
    const std::string effort = fmt::format("{} in {}", counted(event.attempt, "attempt"),
                                           duration_text(event.at - event.start));
    if (event.cut) {
      return {event.cut == Cut::never_ends ? "NEVER ENDS: no timeout or deadline ends the wait"
                                           : "unfinished after " + effort,
              Tone::bad};
    }
    if (event.succeeded) return {"succeeded after " + effort, Tone::good};
    return {
        fmt::format("FAILED after {}: {}{}", effort, stop_text(event.result.stop),
                    event.disposition == Disposition::outcome_unknown ? "; outcome unknown" : ""),
        Tone::bad};
  }

  static Paragraph attempt_ended(const TraceEvent& event) {
    const std::string after = " after " + duration_text(event.at - event.start);
    if (event.cut) {
      return {fmt::format("  attempt {} {}{}", event.attempt, cut_text(*event.cut),
                          event.cut == Cut::never_ends ? "" : after),
              Tone::warning};
    }
    const Result& result = event.result;
    return {
        fmt::format(
            "  attempt {} got {}{}{}{}", event.attempt, result_text(result),
            result.replayed ? ", replayed for its key," : "", after,
            result.has_retry_after() ? ", Retry-After " + duration_text(result.retry_after) : ""),
        result.ok() ? Tone::plain : Tone::warning};
  }

  static Paragraph retry(const TraceEvent& event) {
    std::string text = event.wait == 0       ? "  retry at once"
                       : event.wait == never ? "  wait for ever"
                                             : "  wait " + duration_text(event.wait);
    if (event.reason == WaitReason::hedge) text = "  no answer yet: hedge";
    if (event.reason == WaitReason::backoff) text += ": backoff";
    if (event.reason == WaitReason::retry_after) text += ": Retry-After";
    if (event.result.has_retry_after() && event.wait < event.result.retry_after) {
      text += ", sooner than the server asked";
    }
    return {text + layer_text(event), Tone::quiet};
  }

  static Paragraph breaker(const TraceEvent& event) {
    if (event.breaker_state == Breaker::State::closed) {
      return {"  breaker closes" + layer_text(event), Tone::good};
    }
    if (event.breaker_state == Breaker::State::half_open) {
      return {"  breaker is half-open, and admits a probe" + layer_text(event), Tone::warning};
    }
    return {fmt::format("  BREAKER OPENS for {}{}",
                        duration_text(event.layer->breaker.value_or(BreakerSettings{}).open_for),
                        layer_text(event)),
            Tone::bad};
  }

  static Paragraph service_ended(const TraceEvent& event) {
    if (event.abandoned) {
      return {
          fmt::format("    server: finishes attempt {}, but its client has left", event.attempt),
          Tone::quiet};
    }
    if (event.fault == Fault::drop_response) {
      return {fmt::format("    server: the response to attempt {} is lost", event.attempt),
              Tone::quiet};
    }
    return {event.fault == Fault::hang
                ? fmt::format("    server: hangs on attempt {}", event.attempt)
                : "",
            Tone::quiet};
  }

  const Scenario& scenario_;
  std::map<std::pair<std::uint64_t, IdempotencyKey>, std::size_t> keys_;
};

std::string clock_text(Nanos time) {
  const Nanos milliseconds = time / millisecond + (time % millisecond >= millisecond / 2 ? 1 : 0);
  return fmt::format("{}.{:03}s", milliseconds / 1000, milliseconds % 1000);
}

}  // namespace

Listing timeline(const Scenario& scenario, const std::vector<TraceEvent>& events) {
  Listing story;
  if (events.empty()) return story;
  std::uint64_t last_call = 0;
  for (const TraceEvent& event : events) last_call = std::max(last_call, event.call_id);
  const std::size_t clock_width = clock_text(events.back().at).size();
  const std::size_t id_width = std::to_string(last_call).size() + 1;
  Narrator narrator(scenario);
  for (const TraceEvent& event : events) {
    const auto add = [&](const std::string& clock, const std::string& text, Tone tone) {
      story.lines.push_back(
          {fmt::format("{:>{}}  {:<{}}  {}", clock, clock_width,
                       event.call_id == 0 ? "" : fmt::format("#{}", event.call_id), id_width, text),
           tone});
    };
    const Paragraph line = narrator.tell(event);
    if (!line.text.empty()) add(clock_text(event.at), line.text, line.tone);
    const bool is_tool = event.call != nullptr && event.made_by == nullptr &&
                         (event.call->turn || !event.call->name.empty());
    if (event.kind == Kind::call_ended && is_tool && !event.succeeded) {
      add("", "  the model reads: " + tool_result(event), Tone::quiet);
    }
  }
  return story;
}

}  // namespace retrysim
