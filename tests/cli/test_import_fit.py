"""`import --fit` gets a scenario's parameters back. Margins are about four standard errors."""

import json
import re
import subprocess
import unittest

from import_support import ImportTest, attempt, lines
from support import BINARY, measures_memory

INCIDENT = {
    "dependencies": {"api": {
        "latency": {"lognormal": {"p50": "100ms", "p99": "800ms"}},
        "faults": [{"from": "20s", "until": "30s", "probability": 0.6, "status": 503,
                    "latency": "5ms", "retry_after": "1s"}]}},
    "calls": [{"to": "api", "write": True}],
    "load": {"phases": [{"rate": "200/s", "for": "40s"}, {"rate": "400/s", "for": "20s"}]}}
RETRIES = {"max_attempts": 3, "timeout": "30s", "backoff": {"base": "100ms"}}


def ms(duration):
    number, unit = re.fullmatch(r"([\d.]+)(ms|s|m)", duration).groups()
    return float(number) * {"ms": 1, "s": 1000, "m": 60_000}[unit]


def per_second(rate):
    return float(rate.removesuffix("/s"))


class Fit(ImportTest):
    def fit(self, scenario, policy, flag="--log", runs=1):
        self.retrysim("compare", self.write("s.json", scenario), "-p", self.write("p.json", policy),
                      "--runs", runs, flag, "out.jsonl")
        self.notes = self.retrysim("import", "out.jsonl", "--fit", "-o", "fit.json").stderr
        return json.loads(self.read("fit.json"))

    def fit_lines(self, *records):
        return self.imported(self.write("log.jsonl", lines(*records)), "--fit")[0]

    def success_rate(self, scenario, policy):
        results = self.results("compare", scenario, "-p", self.write("q.json", policy), "--runs", 5)
        return results[0]["metrics"]["success_rate"]

    def check_incident(self, fitted):
        self.assertEqual(fitted["calls"], [{"to": "api", "write": True}])
        for phase, (rate, length) in zip(fitted["load"]["phases"], ((200, 40), (400, 20)),
                                         strict=True):
            self.assertAlmostEqual(per_second(phase["rate"]), rate, delta=0.05 * rate)
            self.assertAlmostEqual(ms(phase["for"]), length * 1000, delta=500)
        api = fitted["dependencies"]["api"]
        self.assertAlmostEqual(ms(api["latency"]["percentiles"]["p50"]), 100, delta=4)
        self.assertAlmostEqual(ms(api["latency"]["percentiles"]["p99"]), 800, delta=90)
        [fault] = api["faults"]
        self.assertAlmostEqual(fault.pop("probability"), 0.6, delta=0.035)
        self.assertEqual(fault, {"from": "20s", "until": "30s", "status": 503, "latency": "5ms",
                                 "retry_after": "1s"})
        self.assertNotIn("stick", self.notes)

    def test_round_trip_through_a_log(self):
        self.check_incident(self.fit(INCIDENT, RETRIES))

    def test_round_trip_through_otlp(self):
        self.check_incident(self.fit(INCIDENT, RETRIES, "--otlp"))

    def test_runs_are_not_added_together(self):
        for flag in ("--log", "--otlp"):
            self.check_incident(self.fit(INCIDENT, RETRIES, flag, runs=2))
            self.assertIn("only its first is used", self.notes)

    def test_timeouts_are_not_taken_for_answers(self):
        # An exponential latency outlasts its mean with probability 1/e, and twice that with 1/e².
        self.fit({"dependencies": {"api": {"latency": {"exponential": "1s"}}},
                  "calls": [{"to": "api"}], "load": {"rate": "500/s", "for": "20s"}},
                 {"timeout": "1s"})
        for timeout, expected in (("500ms", 0.393), ("1s", 0.632), ("2s", 0.632)):
            self.assertAlmostEqual(self.success_rate("fit.json", {"timeout": timeout}), expected,
                                   delta=0.025)
        self.assertIn("a longer timeout may do better", self.notes)

    def test_longer_attempts_stand_in_for_those_that_were_cut_early(self):
        # Of the 40 that were watched to the end, half took 3s: so would half of the 40 cut at 1s.
        api = self.fit_lines(*[attempt(None, error="timeout", latency_ms=1000)] * 40,
                             *[attempt(200, latency_ms=3000)] * 20,
                             *[attempt(None, error="timeout", latency_ms=9000)] * 20,
                             *[attempt(200, latency_ms=100)] * 20)["dependencies"]["api"]
        self.assertEqual(api["faults"], [{"probability": 0.4, "fault": "hang"}])
        self.assertEqual([api["latency"]["percentiles"][p] for p in ("p25", "p50")],
                         ["100ms", "3s"])

    def test_answers_that_beat_a_late_timer_do_not_rescue_the_timeouts(self):
        fitted = self.fit_lines(*[attempt(None, error="timeout", latency_ms=1000)] * 50,
                                *[attempt(200, latency_ms=1020)] * 50)
        self.assertEqual(fitted["dependencies"]["api"]["faults"],
                         [{"probability": 0.5, "fault": "hang"}])

    def test_a_slow_group_of_answers_is_not_smoothed_away(self):
        for slow in (30, 450):
            self.write("fit.json", self.fit_lines(*(
                attempt(200, latency_ms=5000 if i * 37 % 1000 < slow else 100, start_ms=i)
                for i in range(10_000))))
            self.assertAlmostEqual(self.success_rate("fit.json", {"timeout": "4s"}),
                                   1 - slow / 1000, delta=0.003 if slow == 30 else 0.01)

    def test_each_chance_is_among_the_requests_that_earlier_faults_left(self):
        fitted = self.fit_lines(*[attempt(429)] * 20, *[attempt(500)] * 20, *[attempt(200)] * 60)
        self.assertEqual([(fault["status"], fault["probability"])
                          for fault in fitted["dependencies"]["api"]["faults"]],
                         [(429, 0.2), (500, 0.25)])

    def test_a_slow_spell_stays_where_it_was(self):
        fitted = self.fit_lines(*(
            attempt(200, latency_ms=900 if 30 <= i // 10 < 40 else 100, start_ms=5e6 + 100 * i)
            for i in range(600)))
        self.assertEqual(fitted["dependencies"]["api"], {
            "latency": "100ms", "faults": [{"from": "30s", "until": "40s", "latency": "900ms"}]})

    def test_timestamps_in_whole_seconds_are_no_bursts(self):
        for stamp in (lambda s: f"2027-03-01T09:00:{s:02}Z", lambda s: 1_800_000_000 + s):
            fitted = self.fit_lines(*(attempt(200, timestamp=stamp(i // 50)) for i in range(1500)))
            self.assertEqual(fitted["load"], {"rate": "50/s", "for": "30s"})

    def test_an_open_breaker_hides_neither_the_load_nor_the_outage(self):
        scenario = {"dependencies": {"api": {"latency": "10ms", "faults": [
            {"from": "10s", "until": "30s", "status": 503}]}},
            "calls": [{"to": "api"}], "load": {"rate": "100/s", "for": "60s"}}
        for flag in ("--log", "--otlp"):
            fitted = self.fit(scenario, {"breaker": {"failures": 5, "open_for": "7s"}}, flag)
            self.assertAlmostEqual(per_second(fitted["load"]["rate"]), 100, delta=6)
            # The third probe, at about 31s, is the first to succeed.
            self.assertAlmostEqual(self.success_rate("fit.json", {}), 1 - 21 / 60, delta=0.015)

    def test_failures_that_stick_to_a_call_are_reported(self):
        records = [[attempt(500, number) for number in (1, 2, 3)]] * 30 + [[attempt(200)]] * 270
        self.write("log.jsonl", lines(*sum(records, [])))
        self.assertIn('100% of the retries to "api" failed, but here 25% would',
                      self.imported("log.jsonl", "--fit")[1])

    @measures_memory
    def test_a_million_lines_take_no_more_memory_than_a_few(self):
        line = ('{"workflow_id":%d,"dependency":"api","attempt":1,"status_code":%d,'
                '"latency_ms":%d,"error_type":null,"start_ms":%d}\n')
        with open(self.folder / "log.jsonl", "w", encoding="utf-8") as log:
            log.writelines(line % (i, 200 if i % 10 else 503, 1 + i * 7 % 997, i)
                           for i in range(1_000_000))
        # GNU time is not everywhere, and a child of Python inherits its peak.
        with open(self.folder / "log.jsonl", "rb") as log, subprocess.Popen(
                [BINARY, "import", "-", "--fit"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL) as process:
            while block := log.read(1 << 20):
                process.stdin.write(block)
            with open(f"/proc/{process.pid}/status", encoding="utf-8") as status:
                peak_kb = int(re.search(r"VmHWM:\s*(\d+)", status.read())[1])
            fitted = json.loads(process.communicate()[0])
        self.assertLess(peak_kb, 64_000)
        self.assertEqual(fitted["load"], {"rate": "1000/s", "for": "1000s"})
        self.assertEqual(fitted["dependencies"]["api"]["faults"][0]["probability"], 0.1)


if __name__ == "__main__":
    unittest.main()
