#include "sim/input/quantities.hpp"
#include "sim/json/json_text.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulate.hpp"

namespace retrysim::testing {
namespace {

TEST_CASE("durations are exact, and saturate") {
  CHECK(parse_duration("1.5s") == 1500 * millisecond);
  CHECK(parse_duration(" 1h 30 m ") == 90 * minute);
  CHECK(parse_duration("0.1ms") == 100 * microsecond);
  CHECK(parse_duration("80µs") == 80 * microsecond);
  CHECK(parse_duration("7d") == 7 * day);
  CHECK(parse_duration("9999999999999999999999999d") == never);
  for (const char* wrong :
       {"", "5", "s", "-1s", "1,5s", "1.2.3s", "1e3ms", "1M", "1s1s", "30m1h", "1h30"}) {
    CHECK_FALSE(parse_duration(wrong));
  }
  CHECK(parse_rate("100/10s")->per_second() == 10);
  CHECK(parse_rate("0.5 / min")->millionths == 500'000);
  for (const char* wrong : {"5", "5/", "5/0s", "/s", "5/sx"}) CHECK_FALSE(parse_rate(wrong));
}

TEST_CASE("all of a file's mistakes are reported, each with its place and its fix") {
  CHECK(scenario_error("\xEF\xBB\xBF{ // a \"comment\"\r\n"
                       "  \"dependencies\": {\"é\": {\"latncy\": 1, /* , */ \"network\": 250},\r\n"
                       "    \"api\": {\"faults\": [{\"status\": 503, \"probability\": 20}]}},\r\n"
                       "  \"calls\": [{\"to\": \"apii\", \"repeat\": 1.5, \"repeat\": 2}],\r\n"
                       "  \"expect\": {\"duplicate_efects\": 0}}") ==
        "scenario:2:26: a dependency has no key \"latncy\"; did you mean \"latency\"?\n"
        "scenario:2:58: \"network\" must be a duration such as \"250ms\", \"1.5s\" or \"1h30m\", "
        "not 250; add a unit: \"250ms\" or \"250s\"\n"
        "scenario:3:55: \"probability\" must be a number from 0 to 1, not 20; for 20%, write 0.2\n"
        "scenario:4:20: there is no dependency \"apii\"; did you mean \"api\"?\n"
        "scenario:4:38: \"repeat\" must be a whole number from 1 to 1000000000, not 1.5\n"
        "scenario:4:43: \"repeat\" is given twice; keep one\n"
        "scenario:5:14: there is no metric \"duplicate_efects\"; did you mean "
        "\"duplicate_effects\"?");
}

TEST_CASE("a bad policy is refused with its cause") {
  const auto [policy, message] = GENERATE(table<std::string, std::string>(
      {{R"({"max_attempts": -1})", "whole number from 1"},
       {R"({"max_attempts": "3"})", "remove the quotes"},
       {R"({"max_retries": 3})", R"(did you mean "max_attempts"? It counts tries)"},
       {R"({"backoff": {"base": "1s"}})", R"(needs "max_attempts" beside it)"},
       {R"({"max_attempts": 2, "retry_on": [200]})", "200 is not a failure"},
       {R"({"max_attempts": 2, "retry_on": ["timout"]})", R"(did you mean "timeout"?)"},
       {R"({"max_attempts": 2, "retry_on": ["!501"]})", "only excludes"},
       {R"({"max_attempts": 2, "retry_after": {"mode": "replace", "max": "1s"}})",
        R"(needs "above_max")"},
       {R"({"deadline": {"limit": "1s", "mode": "reserve"}})", R"(needs "timeout")"},
       {R"({"timeout": 0})", "longer than 0"},
       {R"({"breaker": {"failures": 1, "failure_rate": 1, "window": 1, "open_for": "1s"}})",
        "cannot go together"},
       {R"({"breaker": {"failure_rate": 1, "window": 5, "min_calls": 6, "open_for": "1s"}})",
        "could never open"},
       {R"({"wraps": "no-rtry"})", R"(did you mean "no-retry"?)"},
       {R"({"wraps": 3})", "must be a policy"},
       {R"({"extends": "recommended", "braker": null})", R"(did you mean "breaker"?)"},
       {R"({"extends": "recommended", "backoff": {"jiter": null}})", R"(did you mean "jitter"?)"},
       {R"({"timeout": "1s",})", "no comma before a closing bracket"},
       {R"({'timeout': '1s'})", "straight double quotes"},
       {R"({"timeout": "1s" "deadline": "2s"})", "is a comma missing?"},
       {R"({"timeout": "1s")", "ends too soon"},
       {"", "is empty"},
       {std::string("{}\0x", 4), "save it as UTF-8"},
       {"{\"name\": \"caf\xE9\"}", "not UTF-8"},
       {std::string(100'000, '['), "at most 64 deep"}}));
  CAPTURE(policy.substr(0, 100));
  CHECK_THAT(policy_error(policy), has_text(message));
}

TEST_CASE("a bad scenario is refused with its cause") {
  const auto [scenario, message] = GENERATE(table<std::string, std::string>(
      {{with_api(R"({"script": [{}]})"), R"(needs "status", "fault" or "latency")"},
       {with_api(R"({"script": [{"fault": "hang", "retry_after": "1s"}]})"), R"(needs "status")"},
       {with_api(R"({"script": [{"status": 503}]})", one_write, R"(, "load": {"clients": 2})"),
        R"(needs "script_per")"},
       {with_api(R"({"calls": [{"to": "api"}], "policy": {}})"),
        R"(in a circle: "api" calls "api")"},
       {with_api(R"({"calls": [{"to": "api"}]})"), R"(needs "policy")"},
       {with_api(R"({"faults": [{"status": 503, "from": "2s", "until": "1s"}]})"),
        R"(must be after "from")"},
       {with_api(R"({"latency": {"percentiles": {"p50": "2s", "p99": "1s"}}})"),
        "no shorter than those below"},
       {with_api("{}", R"([{"to": "api", "key": "k"}])"), R"(needs "write")"},
       {with_api("{}", "[]"), "one or more"},
       {with_api("{}", one_write, R"(, "load": {"clients": 2000001})"), "from 1 to 2000000"},
       {with_api("{}", one_write, R"(, "seed": -1)"), "from 0 to 2^64 - 1"},
       {with_api("{}", one_write, R"(, "load": {"clients": 2, "for": "1s"})"), R"(or "think")"},
       {"[]", "must be a scenario"}}));
  CAPTURE(scenario);
  CHECK_THAT(scenario_error(scenario), has_text(message));
}

TEST_CASE("a policy has at most 16 layers") {
  std::string policy = "{}";
  for (int layers = 1; layers < 16; ++layers) policy = R"({"wraps": )" + policy + "}";
  CHECK(policy_error(policy).empty());
  CHECK_THAT(policy_error(R"({"wraps": )" + policy + "}"), has_text("at most 16 layers"));
}

TEST_CASE("extends merges objects, and replaces lists, jitters and mechanisms of another kind") {
  const auto merged = [](const std::string& keys, const std::string& key) {
    return compact_json(parse_json(
        policy_from(R"({"extends": "tool-wrapper", )" + keys + "}")->source, "policy")[key]);
  };
  CHECK(merged(R"("backoff": {"cap": null, "jitter": {"add": "1s"}})", "backoff") ==
        R"({"base": "500ms", "jitter": {"add": "1s"}})");
  CHECK(merged(R"("deadline": "20s")", "deadline") == R"({"limit": "20s", "mode": "reserve"})");
  CHECK(merged(R"("retry_after": {"jitter": "full"})", "retry_after") ==
        R"({"mode": "at_least", "jitter": "full"})");
  CHECK(merged(R"("retry_on": [503])", "retry_on") == "[503]");
  CHECK(merged(R"("breaker": {"failures": 9})", "breaker") ==
        R"({"failures": 9, "open_for": "30s"})");
  CHECK(merged(R"("breaker": {"failure_rate": 1, "window": 2, "open_for": "1s"})", "breaker") ==
        R"({"failure_rate": 1, "window": 2, "open_for": "1s"})");
  CHECK(policy_from(R"({"extends": {"timeout": "1s"}})")->layers[0].timeout == second);
  CHECK(merged(R"("breaker": null)", "breaker") == "null");
}

}  // namespace
}  // namespace retrysim::testing
