#include "sim/input/scenario_formats.hpp"

namespace retrysim::formats {
namespace {

void check_load(Load& load, const Json& json, Reading& reading) {
  if (json.has("rate")) load.phases[0].length = std::exchange(load.length, 0);
  load.form = !load.phases.empty() ? Load::Form::open
              : json.has("for")    ? Load::Form::closed
                                   : Load::Form::herd;
  if (json.has("arrivals") && load.form != Load::Form::open) {
    reading.fail_at_key(json["arrivals"], R"("arrivals" needs "rate" or "phases" beside it)");
  }
  if (load.form == Load::Form::closed && !json.has("think")) {
    reading.fail_at_key(
        json["for"],
        R"("for" needs "rate" for open arrivals, or "think" (which may be 0) for a closed loop)");
  }
}

}  // namespace

Format<Load> load() {
  const auto arrival_rate = checked(rate(), [](Rate& value, const Json& json, Reading& reading) {
    if (value.per_second() > 1e8) {
      reading.fail(json, "the clock counts nanoseconds, so a load may be at most 100000000/s");
    }
  });
  const auto phase =
      Object<Load::Phase>("a phase")
          .key("rate", arrival_rate, &Load::Phase::rate, "The rate of arrivals.")
          .required()
          .key("for", positive_duration(), &Load::Phase::length, "How long it lasts.")
          .required()
          .mistaken_for({"duration"})
          .format();
  return checked(
      Object<Load>("a load")
          .key(
              "rate", arrival_rate, [](Load& to, Rate from) { to.phases = {{from}}; },
              "Workflows arrive at this rate, whatever happens to them.")
          .needs({"for"})
          .excludes({"phases", "think"})
          .key("phases", list(phase, 1, 10'000), &Load::phases,
               "Rates of arrival, one after another.")
          .excludes({"for", "think"})
          .key("for", positive_duration(), &Load::length, "How long workflows keep starting.")
          .mistaken_for({"duration"})
          .key("arrivals", choice<bool>({"poisson", "even"}), &Load::even,
               "How arrivals are spaced.")
          .by_default(R"("poisson")")
          .key("clients", count(1, max_clients), &Load::clients,
               "Each has its own breakers and budgets. Alone, it makes a herd that starts at time "
               "0.")
          .by_default("1")
          .key("think", distribution(), &Load::think,
               "A closed loop: each client starts again this long after it finishes.")
          .needs({"for", "clients"})
          .at_least_one_of({"rate", "phases", "clients"})
          .format(),
      check_load);
}

}  // namespace retrysim::formats
