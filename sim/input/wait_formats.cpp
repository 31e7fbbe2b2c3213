#include "sim/input/retry_formats.hpp"

namespace retrysim::formats {
namespace {

Format<Jitter> jitter(bool with_curves) {
  std::vector<std::string> names{"none", "full", "equal"};
  if (with_curves) names.insert(names.end(), {"decorrelated", "polly"});
  const auto named = convert(choice<std::size_t>(names), [](std::size_t index) {
    constexpr std::array<Jitter, 5> jitters{{{},
                                             {.low = 0},
                                             {.low = 0.5},
                                             {.kind = Jitter::Kind::decorrelated},
                                             {.kind = Jitter::Kind::polly}}};
    return jitters[index];
  });
  const auto scale = checked(list(number(0, 1000), 2, 2),
                             [](std::vector<double>& ends, const Json& json, Reading& reading) {
                               if (ends[0] > ends[1]) {
                                 reading.fail(json, "the smaller factor comes first");
                               }
                             });
  return either(named, Object<Jitter>("a jitter range")
                           .key(
                               "scale", scale,
                               [](Jitter& to, const std::vector<double>& ends) {
                                 if (ends.size() == 2) to = {.low = ends[0], .high = ends[1]};
                               },
                               "Multiplies the wait by a factor between these two.")
                           .excludes({"add", "from"})
                           .key("add", duration(), &Jitter::add, "Adds up to this much.")
                           .excludes({"from"})
                           .key(
                               "from", duration(),
                               [](Jitter& to, Nanos from) { to = {.low = 0, .from = from}; },
                               "Draws evenly between this and the wait.")
                           .at_least_one_of({"scale", "add", "from"})
                           .format());
}

void check_backoff(Backoff& backoff, const Json& json, Reading& reading) {
  if (backoff.floor > backoff.ceiling) {
    reading.fail(json["floor"], R"("floor" must not be above "ceiling")");
  }
  if (backoff.jitter.kind == Jitter::Kind::range) return;
  if (backoff.factor != 2 || backoff.step != 0) {
    reading.fail(json["jitter"],
                 in_quotes(json["jitter"].text) +
                     R"( jitter has its own rule of growth; remove "factor" or "step")");
  }
}

}  // namespace

Format<Backoff> backoff() {
  return checked(
      Object<Backoff>("a backoff")
          .key("base", duration(), &Backoff::base, "The wait before the first retry.")
          .required()
          .mistaken_for({"initial", "delay", "min"})
          .key("factor", number(1, 1000), &Backoff::factor,
               "Each wait is this many times the last; 1 keeps it constant.")
          .by_default("2")
          .excludes({"step"})
          .mistaken_for({"multiplier"})
          .key("step", positive_duration(), &Backoff::step,
               "Linear growth: each wait is this much longer than the last.")
          .key("cap", duration(), &Backoff::cap, "The longest wait, before jitter.")
          .mistaken_for({"max", "max_delay"})
          .key("jitter", jitter(true), &Backoff::jitter, "How waits are spread.")
          .by_default(R"("none")")
          .key("floor", duration(), &Backoff::floor, "The shortest wait, after jitter.")
          .key("ceiling", duration(), &Backoff::ceiling, "The longest wait, after jitter.")
          .key("round_down", positive_duration(), &Backoff::round_down,
               "Rounds each step of growth, and each wait, down to a multiple of this.")
          .key("immediate_first", boolean(), &Backoff::immediate_first,
               "The first retry does not wait; later ones wait as if it had.")
          .key("by_failure", by_failure("base", duration()), &Backoff::base_by_failure,
               "Another base after certain failures.")
          .format(),
      check_backoff);
}

Format<RetryAfter> retry_after() {
  const auto mode = choice<RetryAfter::Mode>({"ignore", "replace", "at_least"});
  return either(convert(mode, [](RetryAfter::Mode value) { return RetryAfter{.mode = value}; }),
                Object<RetryAfter>("a Retry-After rule")
                    .key("mode", mode, &RetryAfter::mode,
                         "Whether the server's time replaces the backoff, or is the least to wait.")
                    .required()
                    .key("jitter", jitter(false), &RetryAfter::jitter, "Spreads the server's time.")
                    .by_default(R"("none")")
                    .key("max", duration(), &RetryAfter::max, "The longest time that is obeyed.")
                    .needs({"above_max"})
                    .key("above_max", choice<RetryAfter::AboveMax>({"clamp", "ignore", "give_up"}),
                         &RetryAfter::above_max, "What a longer one leads to.")
                    .needs({"max"})
                    .key("max_extra", duration(), &RetryAfter::max_extra,
                         "The most that the server's time can add to the backoff.")
                    .key("ignore_zero", boolean(), &RetryAfter::ignore_zero,
                         "A Retry-After of 0 counts as none.")
                    .format());
}

Format<Deadline> deadline() {
  return either(
      convert(positive_duration(), [](Nanos limit) { return Deadline{.limit = limit}; }),
      Object<Deadline>("a deadline")
          .key("limit", positive_duration(), &Deadline::limit,
               "The time allowed for the whole call.")
          .required()
          .key("mode",
               choice<Deadline::Mode>({"cancel", "before_wait", "reserve", "after_attempt"}),
               &Deadline::mode, "What happens near the limit.")
          .by_default(R"("cancel")")
          .format());
}

}  // namespace retrysim::formats
