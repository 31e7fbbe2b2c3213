#include <algorithm>

#include "sim/input/scenario_formats.hpp"

namespace retrysim::formats {
namespace {

struct Status {
  std::uint16_t number = 200;
  std::string_view code{};
};

Format<Status> status() {
  std::vector<std::string> names;
  for (const GrpcStatus& grpc : grpc_statuses()) names.emplace_back(grpc.name);
  const Format<Status> http = convert(count(100, highest_status), [](std::uint32_t number) {
    return Status{static_cast<std::uint16_t>(number)};
  });
  Format<Status> format =
      either(http, convert(choice<std::size_t>(names), [](std::size_t index) {
               return Status{grpc_statuses()[index].http_status, grpc_statuses()[index].name};
             }));
  format.shape.expected = R"(a status from 100 to 599, or a gRPC name such as "UNAVAILABLE")";
  return format;
}

template <class T>
Object<T> outcome(const char* noun) {
  const auto fault = convert(choice<int>({fault_names.begin() + 1, fault_names.end()}),
                             [](int index) { return static_cast<Fault>(index + 1); });
  Object<T> object(noun);
  object
      .key(
          "status", status(),
          [](T& to, Status from) {
            to.status = from.number;
            to.text.code = from.code;
          },
          "The status of the response; below 400 is a success.")
      .key("fault", fault, &T::fault, "What goes wrong on the way.")
      .key("latency", distribution(), &T::latency,
           "The service time, in place of the dependency's.")
      .key(
          "code", name(), [](T& to, std::string code) { to.text.code = std::move(code); },
          "An error code that failure lists can match.")
      .needs({"status"})
      .key(
          "body", text(), [](T& to, std::string body) { to.text.body = std::move(body); },
          "The response's body.")
      .key("retry_after", duration(), &T::retry_after, "The response's Retry-After.")
      .needs({"status"})
      .key("enforce", boolean(), &T::enforce,
           "A retry that comes before the Retry-After has passed gets this status again.")
      .needs({"retry_after"})
      .key("commits", boolean(), &T::commits,
           "Whether a write takes effect. By default a success does, even if its response is "
           "dropped.")
      .key("billed", boolean(), &T::billed, "Whether its tokens are charged for.")
      .by_default("true")
      .at_least_one_of({"status", "fault", "latency"});
  return object;
}

void check_outcome(const Outcome& outcome, const Json& json, Reading& reading) {
  if (outcome.fault == Fault::refused && outcome.commits == true) {
    reading.fail(json["commits"],
                 R"(a refused request never reaches the server, so it cannot commit; use "reset")");
  }
}

void check_fault(TimedFault& fault, const Json& json, Reading& reading) {
  check_outcome(fault, json, reading);
  if (json.has("until") && fault.until <= fault.from) {
    reading.fail(json["until"],
                 R"("until" must be after "from"; both count from the start of the run)");
  }
  if (fault.lasts > fault.every) {
    reading.fail(json["for"], R"("for" must be no longer than "every")");
  }
}

}  // namespace

Format<ScriptStep> script_step() {
  return checked(outcome<ScriptStep>("a script step")
                     .key("repeat", count(), &ScriptStep::repeat, "How many requests it meets.")
                     .by_default("1")
                     .mistaken_for({"times", "count"})
                     .format(),
                 check_outcome);
}

Format<TimedFault> timed_fault() {
  return checked(
      outcome<TimedFault>("a fault")
          .key("from", duration(), &TimedFault::from, "When it begins.")
          .by_default("0")
          .mistaken_for({"start"})
          .key("until", duration(), &TimedFault::until, "When it ends.")
          .mistaken_for({"end", "to"})
          .key("probability", number(0, 1), &TimedFault::probability,
               "The chance that it meets a request while it is on.")
          .by_default("1")
          .mistaken_for({"rate", "chance"})
          .key("every", positive_duration(), &TimedFault::every, "It comes back with this period.")
          .needs({"for"})
          .excludes({"mean_up"})
          .key("for", positive_duration(), &TimedFault::lasts, "How long it lasts in each period.")
          .needs({"every"})
          .key("mean_up", positive_duration(), &TimedFault::mean_up,
               "It comes at random, with this mean time between outages.")
          .needs({"mean_down"})
          .key("mean_down", positive_duration(), &TimedFault::mean_down,
               "The mean length of a random outage.")
          .needs({"mean_up"})
          .format(),
      check_fault);
}

}  // namespace retrysim::formats
