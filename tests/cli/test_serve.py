"""`serve` with a command: its verdict, its report, and the comparison with a policy."""

import json
import os
import signal
import unittest

from serve_support import OK, ServeTest, api, python

COMMITS_THEN_FAILS = [{"status": 500, "commits": True}, OK]


def failed(result):
    return [check["metric"] for check in result["checks"] if not check["passed"]]


def not_checked(result):
    return [item["metric"] for item in result["not_checked"]]


class Verdicts(ServeTest):
    def test_a_retry_with_no_key_charges_twice(self):
        done = self.retrysim("serve", "dropped-charge", *python("""
            send("POST", body="5", timeout=0.5)
            send("POST", body="5")"""), code=1)
        self.assertRegex(done.stdout, r"(?s)COMMIT by attempt 1.*1 timed out.*DUPLICATE COMMIT")
        self.assertRegex(done.stdout, r"FAIL +duplicate_effects +0 +1\n")
        self.assertRegex(done.stdout, r"not checked +elapsed_ms")

    def test_a_retry_with_the_same_key_passes(self):
        result = self.session("error-after-commit", """
            for _ in range(2): send("POST", body="5", Idempotency_Key="k")""")
        self.assertMetrics(result, calls=1, attempts=2, effects=1, duplicate_effects=0)
        self.assertEqual([(a["status_code"], a["key"]) for a in result["attempts"]],
                         [(500, "k1"), (200, "k1")])

    def test_a_failed_command_fails(self):
        self.assertEqual(self.session(api(), "send(); sys.exit(9)", code=1)["command_exit_code"], 9)
        killed = self.session(api(), "send(); os.kill(os.getpid(), 9)", code=1)
        self.assertEqual(killed["command_exit_code"], 137)

    def test_a_command_that_sends_nothing_is_not_a_pass(self):
        scenario = self.reference(api(expect={"calls": 0}))
        done = self.retrysim("serve", scenario, "--", "true", code=1)
        self.assertIn("no request reached a dependency", done.stdout)

    def test_a_client_that_only_reads_shows_nothing_about_duplicates(self):
        result = self.session(api(True, {"duplicate_effects": 0}), "send()", code=1)
        self.assertEqual(failed(result), ["duplicate_effects"])

    def test_servers_finish_accepted_work_after_the_command(self):
        result = self.session(api(True, latency="1h", capacity={"workers": 1}),
                              'for _ in range(3): send("POST", timeout=0.1)')
        self.assertMetrics(result, effects=3, duplicate_effects=2, successes=0, unfinished=0,
                           wasted_work_ms=3 * 3_600_000)

    def test_a_closed_connection_cancels_a_request_that_waits(self):
        result = self.session(
            api(True, latency="1h", capacity={"workers": 1, "drop_abandoned": True}),
            'for _ in range(3): send("POST", timeout=0.1)')
        self.assertMetrics(result, effects=1)
        self.assertEqual(result["dependencies"]["api"]["dropped"], 2)

    def test_an_early_retry_is_counted_and_turned_away(self):
        script = [{"status": 429, "retry_after": "1h", "enforce": True}, OK]
        result = self.session(api(script=script), "assert [send(), send()] == [429, 429]")
        self.assertMetrics(result, early_retries=1)

    def test_a_script_for_each_call_starts_again_after_a_success(self):
        result = self.session(api(script=[{"status": 503}, OK], script_per="call"),
                              "assert [send() for _ in range(4)] == [503, 200, 503, 200]")
        self.assertMetrics(result, calls=2, attempts=4)

    def test_downstream_calls_are_simulated(self):
        result = self.session({
            "dependencies": {"api": {"calls": [{"to": "db"}], "policy": {"max_attempts": 3}},
                             "db": {"script": [{"status": 500}]}},
            "calls": [{"to": "api"}]}, 'assert send(path="/api") == 503')
        self.assertEqual((result["metrics"]["attempts"], result["dependencies"]["db"]["requests"]),
                         (1, 3))

    def test_a_seed_meets_the_same_faults_as_in_the_simulator(self):
        scenario = api(faults=[{"status": 503, "probability": 0.8}])
        policy = self.write("policy.json", {"max_attempts": "unlimited"})
        counts = set()
        for seed in range(1, 6):
            served = self.session(scenario, "while send() != 200: pass", "--seed", seed)
            attempts = self.results("run", "scenario.json", "-p", policy, "--seed", seed)[0]
            self.assertMetrics(served, attempts=attempts["metrics"]["attempts"])
            counts.add(served["metrics"]["attempts"])
        self.assertGreater(len(counts), 1)


class Blindness(ServeTest):
    def test_what_happens_inside_the_client_is_named_and_null(self):
        hidden = {"stops.attempts": 1, "breaker_trips": 0, "wait_ms": 0, "tools.t.calls": 1,
                  "latency_max_ms": {"max": 1}, "elapsed_ms": {"max": 60000}}
        result = self.session({**api(expect=hidden), "calls": [{"to": "api", "name": "t"}]},
                              "send()")
        self.assertCountEqual(not_checked(result), hidden)
        self.assertMetrics(result, breaker_trips=None, wait_ms=None, elapsed_ms=None)

    def test_a_client_seen_to_be_too_slow_fails(self):
        result = self.session(api(expect={"elapsed_ms": {"max": 50}}, latency="60ms"), "send()",
                              code=1)
        self.assertEqual(failed(result), ["elapsed_ms"])

    def test_calls_that_look_like_retries_do_not_pass_as_one_success(self):
        scenario = api(expect={"success_rate": 1}, calls=2, script=[{"status": 500}, OK])
        self.assertEqual(not_checked(self.session(scenario, "send(); send()")), ["success_rate"])
        named = self.session(scenario, 'for i in "ab": send(Retrysim_Intent=i)', code=1)
        self.assertMetrics(named, success_rate=0.5)

    def test_a_retry_with_a_changed_body_does_not_pass_as_no_duplicate(self):
        scenario = api(True, {"duplicate_effects": 0}, script=COMMITS_THEN_FAILS)
        result = self.session(scenario, 'for stamp in "12": send("POST", body=stamp)')
        self.assertEqual(not_checked(result), ["duplicate_effects"])
        self.assertIn("Retrysim-Intent", result["notes"][0])

    def test_nothing_that_the_client_sent_is_printed(self):
        self.write("client.py", python("""
            for _ in range(2):
                send("POST", "/hidden?q=hidden", "hidden", Idempotency_Key="hidden",
                     Authorization="hidden", Retrysim_Intent="hidden")
            send("hidden(")""")[-1])
        for form in ["text", "json", "markdown"]:
            done = self.retrysim("serve", "error-after-commit", "-p", "no-retry", "--format", form,
                                 "--log", "log", *python("")[:2], "client.py")
            self.assertIn("k1", done.stdout)
            self.assertNotIn("hidden", done.stdout + done.stderr + self.read("log"))
        self.assertEqual([json.loads(line)["type"] for line in self.read("log").splitlines()],
                         ["effect", "attempt", "attempt"])


class Departures(ServeTest):
    """Which times are departures is tested exactly in serve/departures_test.cpp."""

    def test_departures_are_reported_and_fail_only_if_strict(self):
        self.write("policy.json", {"max_attempts": 2, "backoff": {"base": "1m"},
                                   "idempotency_key": "per_call"})
        scenario, client = api(True, script=[{"status": 503}]), 'for _ in range(3): send("POST")'
        result = self.session(scenario, client, "-p", "policy.json")
        self.assertEqual([(item["attempt"], item["kind"]) for item in result["departures"]],
                         [(1, "key"), (2, "wait"), (3, "extra_attempt")])
        self.assertIn("the policy waits 60s", result["departures"][1]["message"])
        self.session(scenario, client, "-p", "policy.json", "--strict", code=1)

    def test_a_client_that_follows_the_policy_has_none(self):
        self.write("policy.json", {"max_attempts": 2, "backoff": {"base": "200ms"},
                                   "idempotency_key": "by_payload"})
        result = self.session(api(True, script=[{"status": 503}, OK]), """
            for key in "aaab":
                send("POST", body=key, Idempotency_Key=key) == 200 or time.sleep(0.2)""",
                              "-p", "policy.json", "--strict", "--tolerance", "1m")
        self.assertEqual((result["metrics"]["calls"], result["departures"]), (3, []))


class Running(ServeTest):
    def test_the_command_gets_its_words_as_typed(self):
        done = self.retrysim("serve", "transient-503", "--", "echo", "$HOME; *", "--help", code=1)
        self.assertTrue(done.stdout.startswith("$HOME; * --help\n"))

    def test_the_commands_output_stays_out_of_json(self):
        self.assertTrue(self.session(api(), "print('noise', send())")["passed"])

    def test_without_a_command_a_failed_check_sets_the_exit_code_only_if_strict(self):
        for flags, code in [([], 0), (["--strict"], 1)]:
            self.start("transient-503", *flags)
            self.send()
            self.assertEqual(failed(self.stop(code)), ["successes", "attempts"])

    def test_a_signal_ends_the_command_and_still_reports(self):
        self.start(api(), *python("send(); print(os.getpid(), flush=True); time.sleep(600)"))
        command = int(self.server.stderr.readline())
        self.assertMetrics(self.stop(code=3, by=signal.SIGTERM), successes=1)
        self.assertRaises(ProcessLookupError, os.kill, command, 0)

    def test_a_long_session_is_summarized(self):
        done = self.retrysim("serve", self.reference(api()), *python("for _ in range(200): send()"))
        self.assertRegex(done.stdout, r"too many requests for a timeline(.|\n)*200 +200 +200 ")

    def test_bad_input_names_the_cause(self):
        self.start(api())
        self.write("early.json", api(script=[{"status": 103}]))
        for words, message in [
            (["dead-service", "--port", self.port], "Address already in use"),
            (["dead-service", "--port", 65536], "--port must be a whole number"),
            (["dead-service", "--host", "not an address"], "--host must be an IP address"),
            (["dead-service", "--", "./missing"], 'cannot run "./missing"'),
            (["dead-service", "--"], "a command must follow"),
            (["dead-service", "--tolerance", "1s"], "needs -p"),
            (["dead-service", "-p", "no-retry", "--tolerance", "5"], "must be a duration"),
            (["call-chain"], "give one, such as -p"),
            (["early.json"], "needs 200 or above"),
        ]:
            done = self.retrysim("serve", *words, code=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")


if __name__ == "__main__":
    unittest.main()
