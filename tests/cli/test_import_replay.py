"""Logs, traces and HAR files replayed as scripts."""

import json
import unittest

from import_support import ImportTest, attempt, lines


def span(start_ms, end_ms, attributes, **more):
    epoch = 1_800_000_000_000_000_001  # beyond what a double holds exactly
    values = [{"key": key, "value": {"intValue" if isinstance(value, int) else "stringValue":
                                     str(value)}} for key, value in attributes.items()]
    return {"traceId": "AB" * 16, "spanId": f"{start_ms + 1:016x}", "name": "GET /x?SECRET",
            "startTimeUnixNano": str(epoch + start_ms * 10**6), "attributes": values,
            "endTimeUnixNano": epoch + end_ms * 10**6, "kind": 3, **more}


def export(service, *spans):
    name = {"key": "service.name", "value": {"stringValue": service}}
    return {"resourceSpans": [{"resource": {"attributes": [name]},
                               "scopeSpans": [{"spans": list(spans)}]}]}


def entry(time, status, method="GET", url="https://me:SECRET@Shop.example/SECRET?k=SECRET", **more):
    headers = [{"name": "Set-Cookie", "value": "SECRET"}]
    return {"startedDateTime": time, "time": 250, "pageref": "page",
            "request": {"method": method, "url": url, "headers": headers},
            "response": {"status": status, "headers": headers, "content": {"text": "SECRET"},
                         **more}}


class AttemptLogs(ImportTest):
    def test_a_replay_gives_the_same_run_again(self):
        self.write("s.json", {
            "dependencies": {
                "llm": {"latency": "2s", "script": [{"status": 429, "retry_after": "3s"},
                                                    {"status": 200}]},
                "pay": {"latency": "80ms", "script": [{"fault": "drop_response"},
                                                      {"fault": "reset"}, {"status": 201}]}},
            "calls": [{"to": "llm", "name": "plan", "turn": 1, "tokens": {"input": 9, "output": 4}},
                      {"to": "pay", "write": True, "after": "1.5s"}]})
        self.write("p.json", {"max_attempts": 3, "timeout": "5s", "backoff": {"base": "1s"}})
        original = self.results("run", "s.json", "-p", "p.json", "--log", "log.jsonl")[0]
        self.retrysim("import", "log.jsonl", "-o", "again.json")
        self.assertEqual(self.results("run", "again.json", "-p", "p.json")[0]["metrics"],
                         original["metrics"])
        self.assertEqual(original["metrics"]["duplicate_effects"], 1)

    def test_six_fields_are_enough_and_others_are_ignored(self):
        self.write("log.jsonl", "\ufeff" + lines(
            attempt(None, error="ETIMEDOUT", body={"workflow_id": "SECRET"}, type="http"),
            attempt(None, 2, error="ECONNREFUSED"), {"message": "SECRET"},
            attempt("503", 3, error="SECRET"), attempt(200, 4, timestamp="yesterday"),
        ).replace("\n", "\r\n\r\n"))
        scenario = self.imported("log.jsonl")[0]
        self.assertEqual(scenario["dependencies"]["api"]["script"], [
            {"fault": "hang"}, {"fault": "refused"}, {"status": 503, "latency": "10ms"},
            {"status": 200, "latency": "10ms"}])
        self.assertEqual(scenario["calls"], [{"to": "api"}])
        self.assertNotIn("SECRET", json.dumps(scenario))

    def test_it_takes_the_first_workflow_with_a_failure_unless_one_is_selected(self):
        self.write("log.jsonl", lines(attempt(200, workflow="a"), attempt(201, workflow="b"),
                                      attempt(500, workflow="b"), attempt(502, workflow="c")))
        for words, statuses in (([], [201, 500]), (["--select", "c"], [502])):
            script = self.imported("log.jsonl", *words)[0]["dependencies"]["api"]["script"]
            self.assertEqual([step["status"] for step in script], statuses)
        self.assertIn('no workflow "z"', self.refusal("import", "log.jsonl", "--select", "z"))

    def test_a_bad_line_is_named(self):
        good = lines(attempt(200))
        for bad, message in ((good[:40] + "\n", "begins on line 3"), ("oops\n", "not JSON"),
                             ("42\n", "must be an object"),
                             (lines(attempt(200, latency_ms=-1)), '"latency_ms" must be'),
                             (lines(attempt(200, latency_ms=None)), 'no "latency_ms"'),
                             (lines(attempt(200, 0)), '"attempt" must be'),
                             (lines(attempt(999)), '"status_code" must be'),
                             (lines(attempt(200, dependency=None)), 'no "dependency"')):
            self.write("log.jsonl", good * 2 + bad + good)
            self.assertRegex(self.refusal("import", "log.jsonl"), rf"^log.jsonl:3:\d+: .*{message}")

    def test_a_log_is_not_taken_for_a_scenario(self):
        self.write("log.jsonl", lines(attempt(200)))
        self.assertIn("`retrysim import` turns it", self.refusal("run", "log.jsonl"))

    def test_a_file_with_no_attempts_says_so(self):
        for content in ("", lines({"a": 1}, {"a": 2}), {"log": {"entries": []}},
                        export("shop", span(0, 5, {}, kind=2))):
            self.assertIn("no attempts", self.refusal("import", self.write("x.json", content)))


class Traces(ImportTest):
    def test_client_spans_of_the_first_service_become_one_call(self):
        post = {"http.request.method": "POST", "url.full": "https://u:SECRET@pay/x?SECRET"}
        self.write("t.jsonl", lines(
            export("pay", span(10, 20, {"db.system": "postgresql"})),
            export("shop", span(4000, 4070, {**post, "http.request.resend_count": 2,
                                             "http.response.status_code": 200}),
                   span(0, 3000, {**post, "error.type": "java.net.SocketTimeoutException"})),
            export("shop", span(3100, 3130, {**post, "http.request.resend_count": 1,
                                             "http.response.status_code": 503}))))
        scenario, notes = self.imported("t.jsonl", "--select", "ab" * 16)
        self.assertEqual(scenario["dependencies"], {"pay": {"script": [
            {"fault": "drop_response"}, {"status": 503, "latency": "30ms"},
            {"status": 200, "latency": "70ms"}]}})
        self.assertEqual(scenario["calls"], [{"to": "pay", "write": True}])
        self.assertNotIn("SECRET", json.dumps(scenario) + notes)

    def test_a_span_around_attempts_is_none_and_retries_need_no_count(self):
        def http(start, status, **ids):
            return span(start, start + 5, {"server.address": "llm", "http.request.method": "POST",
                                           "http.response.status_code": status}, **ids)
        self.write("t.json", export("agent", http(1, 529, parentSpanId="c" * 16),
                                    http(9, 200, parentSpanId="c" * 16),
                                    span(0, 15, {"server.address": "llm"}, spanId="c" * 16)))
        self.assertEqual(self.imported("t.json")[0]["calls"], [{"to": "llm", "write": True}])
        fitted = self.imported("t.json", "--fit")[0]
        self.assertEqual(fitted["dependencies"]["llm"]["faults"][0]["probability"], 0.5)

    def test_grpc_statuses_and_error_spans_are_failures(self):
        self.write("t.json", export(
            "shop", span(0, 5, {"rpc.service": "Pay", "rpc.grpc.status_code": 14}),
            span(5, 9, {"rpc.service": "Pay"}, status={"code": 2})))
        self.assertEqual(self.imported("t.json")[0]["dependencies"]["Pay"]["script"],
                         [{"status": "UNAVAILABLE", "latency": "5ms"},
                          {"fault": "reset", "latency": "4ms"}])


class Har(ImportTest):
    def test_a_repeat_is_a_retry_only_after_a_failure(self):
        self.write("x.har", {"log": {"entries": [
            entry("2027-03-01T10:00:00.000+01:00", 503,
                  headers=[{"name": "retry-after", "value": "2"}]),
            entry("2027-03-01T09:00:02.500Z", 200),
            entry("2027-03-01T09:00:02.600Z", 200, url="data:text/plain,SECRET"),
            entry("2027-03-01T04:00:03-05:00", 200),
            entry("2027-03-01T09:00:03.250Z", 0, "POST", _error="net::ERR_TIMED_OUT")]}})
        scenario, notes = self.imported("x.har")
        success = {"status": 200, "latency": "250ms"}
        self.assertEqual(scenario["dependencies"], {"shop.example": {"script": [
            {"status": 503, "latency": "250ms", "retry_after": "2s"}, success, success,
            {"fault": "drop_response"}]}})
        self.assertEqual(scenario["calls"], [{"to": "shop.example"},
                                             {"to": "shop.example", "after": "250ms"},
                                             {"to": "shop.example", "write": True}])
        fitted = self.retrysim("import", "x.har", "--fit")
        self.assertNotIn("SECRET", json.dumps(scenario) + notes + fitted.stdout + fitted.stderr)


if __name__ == "__main__":
    unittest.main()
