"""Sweeps, and shards of any job."""

import json
import shutil
import signal
import subprocess
import time
import unittest

from support import BINARY, CommandTest

FLAKY = {"dependencies": {"api": {"latency": "10ms",
                                  "faults": [{"status": 503, "probability": 0.5}]}},
         "calls": [{"to": "api"}], "load": {"clients": 200},
         "expect": {"success_rate": {"min": 0.9}}}


class Sweep(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", FLAKY)
        self.write("p.json", {"max_attempts": 2, "backoff": {"base": "1s"}})

    def sweep(self, *words, code=0):
        done = self.retrysim("sweep", *words, "--format", "json", code=code)
        self.assertRegex(done.stderr, r"\d+ points? in")
        return json.loads(done.stdout)

    def values(self, vary):
        results = self.sweep("s.json", "-p", "p.json", "--runs", 1, "--vary", vary)["results"]
        return [next(iter(result["point"].values())) for result in results]

    def test_lists_and_ranges(self):
        self.assertEqual(self.values("policy.max_attempts=1..4"), ["1", "2", "3", "4"])
        self.assertEqual(self.values("policy.backoff.base=10ms..1s:3"), ["10ms", "100ms", "1s"])
        self.assertEqual(self.values("scenario.dependencies.api.faults[0].probability=0..1:3"),
                         ["0", "0.5", "1"])
        self.assertEqual(self.values('policy.retry_on=[503,429],["any"]'), ["[503,429]", '["any"]'])

    def test_a_wrong_path_or_value_is_an_error(self):
        for vary, message in [("policy.max_atempts=1,2", 'did you mean "max_attempts"?'),
                              ("scenario.dependencies.apii.latency=1s", 'did you mean "api"?'),
                              ("scenario.calls.3.repeat=1", "has no item"),
                              ("policy.timeout=1,2", "add a unit"), ("timeout=1s", "starts with"),
                              ("policy.timeout=2s..1s", "is not a range")]:
            done = self.retrysim("sweep", "s.json", "-p", "p.json", "--vary", vary, code=2)
            self.assertIn(message, done.stderr)

    def test_expectations_and_the_front(self):
        results = self.sweep("s.json", "-p", "p.json", "--vary", "policy.max_attempts=3,4",
                             "--vary", "policy.backoff.base=1s,2s", "--maximize", "success_rate",
                             "--minimize", "latency_mean_ms")["results"]
        # 1 - 0.5^3 is below 0.9 and 1 - 0.5^4 above. A longer wait buys nothing.
        self.assertEqual([r["passed"] for r in results], [False, False, True, True])
        self.assertEqual([r["front"] for r in results], [True, False, True, False])
        self.assertEqual(results[0]["metrics"]["attempts"], results[1]["metrics"]["attempts"])

    def test_best_is_as_good_as_the_full_grid_for_a_fifth_of_the_work(self):
        for scenario, objective in [("shared-rate-limit", "latency_mean_ms"),
                                    ("thundering-herd", "latency_p99_ms"),
                                    ("write-contention", "attempts_per_call")]:
            words = [scenario, "-p", "recommended", "--minimize", objective,
                     "--vary", "policy.max_attempts=1..8",
                     "--vary", "policy.backoff.base=20ms..2s:8",
                     "--vary", "policy.backoff.jitter=none,full,equal"]
            grid = self.sweep(*words)["results"]
            best = self.sweep(*words, "--best", "best.json")["best"]
            self.assertLessEqual(best["runs"] * 5, best["runs_of_full_grid"])
            (chosen,) = self.results("test", scenario, "-p", "best.json")
            self.assertLessEqual(chosen["metrics"][objective],
                                 1.01 * min(r["metrics"][objective] for r in grid if r["passed"]))

    def test_failing_every_call_does_not_win_on_latency(self):
        self.write("slow.json", {"dependencies": {"a": {"latency": "5s"}}, "calls": [{"to": "a"}]})
        results = self.sweep("slow.json", "s.json", "-p", "p.json", "--vary",
                             "policy.timeout=1s,9s", "--minimize", "success_latency_mean_ms")
        self.assertEqual([r["front"] for r in results["results"]], [False, False, True, True])

    def test_no_file_is_written_when_no_policy_qualifies(self):
        self.sweep("s.json", "-p", "p.json", "--vary", "policy.max_attempts=1,2",
                   "--best", "best.json", code=1)
        self.assertFalse((self.folder / "best.json").exists())

    def test_breaking_points(self):
        (outage,) = self.sweep("short-outage", "-p", "p.json", "--breaking-point",
                               "scenario.dependencies.api.faults.0.until=100ms..9s"
                               )["breaking_points"]
        self.assertRegex(outage["holds_at"], r"^(99\d(\.\d)?ms|1s)$")  # the retry comes at 1 s
        self.assertRegex(outage["fails_at"], r"^1\.00\d+s$")
        (chance,) = self.sweep("s.json", "-p", "p.json", "--breaking-point",
                               "scenario.dependencies.api.faults.0.probability=0..1"
                               )["breaking_points"]
        low, high = (float(chance[k + "_on_every_seed_at"]) for k in ("holds", "fails"))
        self.assertTrue(0.3 < low < 0.1 ** 0.5 < high < 0.33, chance)


class Shards(CommandTest):
    def make(self, words, count):
        return [self.retrysim(*words, "--shard", f"{i}/{count}", "-o", f"{i}.part") and f"{i}.part"
                for i in range(1, count + 1)]

    def test_merge_gives_the_bytes_and_the_exit_code_of_the_whole(self):
        sweep = ["sweep", "shared-rate-limit", "-p", "recommended",
                 "--vary", "policy.max_attempts=1..6", "--vary", "policy.backoff.base=50ms..2s:4"]
        for words, code, extra in [(["compare", "call-chain", "dropped-charge"], 0, []),
                                   (["test", "thundering-herd", "-p", "no-retry"], 1, []),
                                   (sweep, 0, []), (sweep, 0, ["--best", "best.json"])]:
            parts = self.make(words + extra, 3)
            for name in ("text", "json", "csv", "markdown", "html"):
                whole = self.retrysim(*words, *extra, "--format", name, code=code)
                merged = self.retrysim("merge", *reversed(parts), *extra, "--format", name,
                                       code=code)
                self.assertEqual(merged.stdout, whole.stdout)

    def test_shards_carry_their_input(self):
        self.write("suite/s.json", FLAKY)
        words = ["test", "suite", "-p", "recommended", "--baseline", "b.json"]
        self.retrysim("merge", *self.make(words, 40), "--update")
        whole = self.retrysim(*words).stdout
        parts = self.make(words, 2)
        shutil.rmtree(self.folder / "suite")
        self.assertEqual(self.retrysim("merge", *parts, "--junit", "out.xml").stdout, whole)
        self.assertIn("<testcase", self.read("out.xml"))

    def test_missing_repeated_mismatched_and_damaged_shards_are_refused(self):
        self.write("s.json", FLAKY)
        words = ["compare", "s.json", "-p", "recommended"]
        first, second = self.make(words, 2)
        self.retrysim(*words, "--seed", 2, "--shard", "2/2", "-o", "seed.part")
        self.write("s.json", {**FLAKY, "load": {"clients": 3}})
        self.retrysim(*words, "--shard", "2/2", "-o", "file.part")
        self.write("cut.part", self.read(second)[:-100])
        self.write("changed.part", self.read(second).replace(" 200 ", " 201 "))
        for files, message in [([], "missing: 2/2"), ([first, second], "repeated"),
                               (["seed.part"], "different commands"), (["cut.part"], "cut.part"),
                               (["file.part"], "s.json differed"), (["changed.part"], "damaged"),
                               (["s.json"], "not a shard")]:
            self.assertIn(message, self.retrysim("merge", first, *files, code=2).stderr)

    def test_gnu_parallel_with_a_shard_that_is_killed_and_rerun(self):
        job = "compare retry-storm --runs 12"
        self.write("shard.sh", f"""
            if [ "$1" = 2 ] && mkdir killed-once 2>/dev/null; then
              mkfifo never; retrysim compare never --shard 2/3 -o 2.part & kill -9 $!; wait $!
            else exec retrysim {job} --shard "$1/3" -o "$1.part"; fi""")
        parallel = "PARALLEL_HOME=$PWD parallel --will-cite --joblog log {} sh shard.sh ::: 1 2 3"
        self.shell(parallel.format(""), code=1)
        with subprocess.Popen([BINARY, *job.split()[:2], "--runs", "999999", "--shard", "2/3",
                               "-o", "2.part"], cwd=self.folder) as working:
            while not list(self.folder.glob(".retrysim-*")):
                time.sleep(0.01)
            working.send_signal(signal.SIGKILL)
        self.assertIn("missing: 2/3", self.shell("retrysim merge *.part", code=2).stderr)
        self.shell(parallel.format("--resume-failed"))
        self.assertEqual(self.shell("retrysim merge *.part").stdout,
                         self.retrysim(*job.split()).stdout)


if __name__ == "__main__":
    unittest.main()
