"""--log, --otlp and --otlp-metrics. tests/otlp checks the last two against the protocol itself."""

import collections
import json
import os
import subprocess
import unittest

from support import BINARY, CommandTest, measures_memory

EPOCH = 1_735_689_600 * 10**9
FLAGS = ("--log", "--otlp", "--otlp-metrics")

# A 503 at 100 ms, a wait of 1 s, a timeout at 3.1 s, a wait of 2 s, a success at 5.2 s.
BUMPY = {
    "dependencies": {"llm": {"latency": "100ms", "script": [
        {"status": 503}, {"fault": "hang"}, {"status": 200}]}},
    "calls": [{"to": "llm", "name": "plan", "turn": 2, "tokens": {"input": 70, "output": 9}}],
    "policies": [{"name": "mine", "max_attempts": 3, "timeout": "2s", "backoff": {"base": "1s"}}],
}


def one_call(dependency, policy, **call):
    return {"dependencies": {"api": dependency}, "calls": [{"to": "api", **call}],
            "policies": [policy]}


def attributes(item):
    return {pair["key"]: int(value) if kind == "intValue" else value
            for pair in item["attributes"] for kind, value in pair["value"].items()}


def interval_ms(span):
    return [(int(span[end + "TimeUnixNano"]) - EPOCH) / 1e6 for end in ("start", "end")]


class Telemetry(CommandTest):
    def export(self, flag, scenario, *words):
        if not isinstance(scenario, str):
            scenario = self.write("scenario.json", scenario)
        text = self.retrysim("compare", scenario, *words, flag, "-").stdout
        return [json.loads(line) for line in text.splitlines()]

    def spans(self, *words):
        return [span for request in self.export("--otlp", *words)
                for resource in request["resourceSpans"]
                for span in resource["scopeSpans"][0]["spans"]]

    def points(self, *words):
        """By policy, metric and class of status."""
        return {(attributes(resource["resource"])["retrysim.policy"], metric["name"],
                 attributes(point)["status_class"]): point
                for request in self.export("--otlp-metrics", *words)
                for resource in request["resourceMetrics"]
                for metric in resource["scopeMetrics"][0]["metrics"]
                for point in (metric.get("sum") or metric["histogram"])["dataPoints"]}

    def test_the_log_tells_each_attempt_and_wait_in_order(self):
        log = self.export("--log", BUMPY)
        self.assertEqual([(r["type"], r["at_ms"]) for r in log], [
            ("attempt", 100), ("retry", 100), ("attempt", 3100), ("retry", 3100),
            ("attempt", 5200), ("call", 5200)])
        self.assertEqual(log[2], {
            "type": "attempt", "scenario": "scenario", "policy": "mine", "run": 1,
            "workflow_id": 1, "at_ms": 3100, "call_id": 1, "agent_turn": 2, "tool_name": "plan",
            "dependency": "llm", "write": False, "attempt": 2, "start_ms": 1100,
            "latency_ms": 2000, "status_code": None, "error_type": "timeout",
            "input_tokens": 70, "output_tokens": 9})
        self.assertEqual((log[3]["wait_ms"], log[3]["reason"]), (2000, "backoff"))

    def test_a_trace_nests_attempts_in_a_call_in_a_workflow(self):
        *attempts, call, workflow = self.spans(BUMPY)
        self.assertNotIn("parentSpanId", workflow)
        self.assertEqual(call["parentSpanId"], workflow["spanId"])
        self.assertEqual([span["parentSpanId"] for span in attempts], [call["spanId"]] * 3)
        self.assertEqual([interval_ms(span) for span in [*attempts, call, workflow]],
                         [[0, 100], [1100, 3100], [5100, 5200], [0, 5200], [0, 5200]])
        self.assertEqual([span.get("status") for span in [*attempts, call]],
                         [{"code": 2}, {"code": 2}, None, None])
        for key, values in [("http.request.resend_count", [None, 1, 2]),
                            ("http.response.status_code", [503, None, 200]),
                            ("error.type", ["503", "timeout", None]),
                            ("gen_ai.usage.input_tokens", [70, 70, 70])]:
            self.assertEqual([attributes(span).get(key) for span in attempts], values)
        self.assertEqual(attributes(attempts[1]["events"][0]), {"exception.type": "timeout"})
        self.assertEqual(call["name"], "chat plan")
        self.assertEqual([(e["name"], attributes(e)["retrysim.wait_ms"]) for e in call["events"]],
                         [("retry", 1000), ("retry", 2000)])

    def test_a_downstream_call_is_a_child_of_the_attempt_that_it_serves(self):
        scenario = one_call({"calls": [{"to": "db"}], "policy": "no-retry"}, "blind-retry")
        scenario["dependencies"]["db"] = {"script": [{"status": 500}, {"status": 200}]}
        spans = {span["spanId"]: span for span in self.spans(scenario)}
        parents = [attributes(spans[span["parentSpanId"]]) for span in spans.values()
                   if span["name"] == "call db"]
        self.assertEqual([(p["server.address"], p["http.response.status_code"]) for p in parents],
                         [("api", 503), ("api", 200)])

    def test_logs_and_traces_share_ids_that_differ_by_workflow_run_policy_and_seed(self):
        words = ("thundering-herd", "--runs", 2, "-p", "no-retry", "-p", "blind-retry")
        spans = self.spans(*words)
        traces = {span["traceId"] for span in spans}
        self.assertEqual(len(traces), 200 * 2 * 2)
        self.assertEqual(len({span["spanId"] for span in spans}), len(spans))
        self.assertEqual(traces, {r["trace_id"] for r in self.export("--log", *words)
                                  if r["type"] == "call"})
        self.assertEqual(self.spans(*words, "--jobs", 3), spans)
        self.assertFalse(traces & {span["traceId"] for span in self.spans(*words, "--seed", 2)})

    def test_a_long_trace_is_split_into_lines_that_lose_nothing(self):
        scenario = self.write("long.json", one_call({}, "no-retry", repeat=5000))
        lines = self.retrysim("run", scenario, "--otlp", "-").stdout.splitlines()
        self.assertGreater(len(lines), 1)
        self.assertLess(max(map(len, lines)), 2**20)
        self.assertEqual(collections.Counter(span["name"] for span in self.spans(scenario)),
                         {"GET": 5000, "call api": 5000, "workflow long": 1})

    def test_a_span_keeps_128_events_and_counts_the_rest(self):
        call = self.spans(one_call({"script": [{"status": 503}]}, {"max_attempts": 201}))[-2]
        self.assertEqual((len(call["events"]), call["droppedEventsCount"]), (128, 72))

    def test_a_breaker_shows_in_the_events_of_calls(self):
        policy = {"breaker": {"failures": 1, "open_for": "1s"}}
        _, first, second, _ = self.spans(one_call({"script": [{"status": 503}]}, policy, repeat=2))
        self.assertEqual(attributes(first["events"][0]), {"retrysim.state": "open"})
        self.assertEqual(second["events"][0]["name"], "rejection")
        self.assertEqual(attributes(second)["retrysim.stop"], "breaker")

    def test_metrics_add_up_over_runs_under_three_labels(self):
        points = self.points(BUMPY, "--runs", 4)
        for name, counts in [("requests", "444"), ("errors", "440"), ("retries", "044")]:
            self.assertEqual([points["mine", "retrysim." + name, status]["asInt"]
                              for status in ("5xx", "timeout", "2xx")], list(counts))
        for (_, _, status), point in points.items():
            self.assertEqual(attributes(point),
                             {"dependency": "llm", "operation": "plan", "status_class": status})
        # A bucket includes its upper bound.
        for status, seconds, bound in [("2xx", 0.4, 0.1), ("timeout", 8, 2.5)]:
            point = points["mine", "retrysim.request.duration", status]
            self.assertEqual((point["count"], point["sum"]), ("4", seconds))
            self.assertEqual(len(point["bucketCounts"]), len(point["explicitBounds"]) + 1)
            self.assertEqual(point["explicitBounds"][point["bucketCounts"].index("4")], bound)

    def test_each_policy_has_its_own_metrics(self):
        points = self.points("dead-service", "-p", "no-retry", "-p", "blind-retry")
        self.assertEqual([points[policy, "retrysim.errors", "5xx"]["asInt"]
                          for policy in ("no-retry", "blind-retry")], ["1", "3"])

    def test_a_lost_hedge_is_no_error(self):
        hedged = one_call({"latency": "1s"}, {"name": "p", "max_attempts": 2,
                                              "hedge": {"after": "100ms"}})
        self.assertEqual([span.get("status") for span in self.spans(hedged)], [None] * 4)
        self.assertEqual(self.points(hedged)["p", "retrysim.errors", "cancelled"]["asInt"], "0")

    def test_an_attempt_that_never_ends_does_not_look_fast(self):
        hung = one_call({"script": [{"fault": "hang"}]}, {"name": "p"})
        self.assertEqual([r["latency_ms"] for r in self.export("--log", hung)], [None, None])
        self.assertEqual([(attributes(span)["retrysim.cut"], span["status"]["code"])
                          for span in self.spans(hung)], [("never_ends", 2)] * 3)
        point = self.points(hung)["p", "retrysim.request.duration", "unfinished"]
        self.assertEqual(point["bucketCounts"][-1], "1")
        self.assertNotIn("sum", point)

    def test_a_request_that_was_turned_away_used_no_tokens(self):
        limited = one_call({"rate_limit": {"requests": "1/s"}}, "no-retry", repeat=2,
                           tokens={"input": 5})
        self.assertEqual([r["input_tokens"] for r in self.export("--log", limited)
                          if r["type"] == "attempt"], [5, 0])
        self.assertEqual([attributes(span).get("gen_ai.usage.input_tokens")
                          for span in self.spans(limited) if span["name"] == "GET"], [5, None])

    def test_no_export_holds_a_body_a_code_a_payload_or_a_key(self):
        steps = [{"status": 500, "code": "SECRET", "body": "SECRET"},
                 {"status": 200, "body": "SECRET"}]
        scenario = one_call({"idempotency": True, "script": steps}, "no-retry", write=True,
                            key="SECRET", payload={"card": "SECRET"}, intent="SECRET", repeat=2)
        for flag in FLAGS:
            text = json.dumps(self.export(flag, scenario))
            self.assertIn("api", text)
            self.assertNotIn("SECRET", text)

    def test_a_run_with_no_attempts_is_an_empty_request(self):
        idle = {**one_call({}, "no-retry", after="2s"), "until": "1s"}
        self.assertEqual(self.export("--otlp-metrics", idle), [{"resourceMetrics": []}])

    def peak_kilobytes(self, seconds):
        scenario = one_call({"latency": "10ms", "faults": [{"status": 503, "probability": 0.3}]},
                            "blind-retry", write=True)
        scenario["load"] = {"rate": "1000/s", "for": f"{seconds}s"}
        words = [BINARY, "run", self.write("load.json", scenario), "--format", "json"]
        for flag in FLAGS:
            words += [flag, os.devnull]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.DEVNULL) as process:
            _, process.returncode, usage = os.wait4(process.pid, 0)
        self.assertEqual(process.returncode, 0)
        return usage.ru_maxrss

    @measures_memory
    def test_memory_does_not_grow_with_the_length_of_the_output(self):
        # The longer run has 450,000 more calls, and writes a gigabyte more.
        self.assertLess(self.peak_kilobytes(500), self.peak_kilobytes(50) + 8000)


if __name__ == "__main__":
    unittest.main()
