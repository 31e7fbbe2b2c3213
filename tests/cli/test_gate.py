"""`test`, its baselines, `init` and `verify`."""

import json
import re
import unittest
from xml.etree import ElementTree

import yaml

from support import CommandTest

DOWN = {"dependencies": {"api": {"latency": "10ms", "script": [{"status": 503}]}},
        "calls": [{"to": "api"}], "policies": ["../policy.json"]}


class Expectations(CommandTest):
    def test_it_never_passes_empty(self):
        self.write("policy.json", {"max_attempts": 2})
        self.write("none/policy.json", {"max_attempts": 2})
        self.write("bare/s.json", DOWN)
        self.write("typo/s.json", {"dependecies": {}, "cals": []})
        for words, message in [(["none"], "no scenarios"), (["bare"], "nothing is expected"),
                               (["typo"], "dependencies"), (["missing"], "no file"),
                               (["built-in", "--filter", "nothing"], "matches no case")]:
            self.assertIn(message, self.retrysim("test", *words, code=2).stderr)

    def test_the_built_ins_are_a_crash_test(self):
        self.retrysim("test", "built-in", "-p", "recommended")
        text = self.retrysim("test", "built-in", "-p", "blind-retry", code=1).stdout
        self.assertIn("duplicate_effects: expected 0, observed 1 (seed 1, run 1)", text)

    def test_a_failure_reaches_junit_and_github_at_its_line(self):
        self.write("policy.json", {"max_attempts": 2})
        self.write("s/a,b.json", json.dumps(DOWN)[:-1] + ',\n"expect": {\n"attempts": 1}}')
        done = self.retrysim("test", "s", "--junit", "out.xml", code=1,
                             env={"GITHUB_ACTIONS": "true"})
        self.assertIn("::error file=s/a%2Cb.json,line=3,", done.stderr)
        suites = ElementTree.fromstring(self.read("out.xml"))
        self.assertEqual((suites.get("tests"), suites.get("failures")), ("1", "1"))
        self.assertIn("expected 1, observed 2", suites.find(".//failure").get("message"))

    def test_a_random_seed_is_printed(self):
        done = self.retrysim("test", "short-outage", "--seed", "random", "--format", "json")
        seed = re.search(r"--seed (\d+)", done.stderr)[1]
        self.assertEqual(json.loads(done.stdout)["results"][0]["seed"], int(seed))

    def test_the_starter_works_and_replaces_nothing(self):
        self.retrysim("init")
        self.retrysim("test", ".")
        self.retrysim("verify", "policy.json")
        workflow = yaml.safe_load(self.read(".github/workflows/retrysim.yml"))
        step = workflow["jobs"]["retry-policy"]["steps"][-1]["run"]
        self.shell("GITHUB_STEP_SUMMARY=summary.md; " + step)
        self.assertIn("2 passed, 0 failed", self.read("summary.md"))
        self.write("policy.json", re.sub(r',\n.*"idempotency_key.*', "", self.read("policy.json")))
        self.retrysim("test", "scenarios", code=1)
        self.assertIn("nothing was written", self.retrysim("init", code=2).stderr)
        self.assertNotIn("idempotency_key", self.read("policy.json"))


class Baselines(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("policy.json", {"max_attempts": 3})
        self.write("s/down.json", DOWN)

    def gate(self, *words, code=0):
        return self.retrysim("test", "s", "--baseline", "b.json", *words, code=code).stdout

    def mend(self, text):
        self.shell(re.search(r"retrysim test .*--update", text)[0])
        self.gate()

    def test_a_missing_baseline_or_case_fails_with_the_command_that_mends_it(self):
        text = self.gate(code=1)
        self.assertFalse((self.folder / "b.json").exists())
        self.mend(text)
        self.write("s/other.json", DOWN)
        self.mend(self.gate(code=1))
        (self.folder / "s/other.json").unlink()
        self.mend(self.gate(code=1))

    def test_worse_fails_and_better_passes_and_neither_writes(self):
        self.gate("--update")
        recorded = self.read("b.json")
        self.write("policy.json", {"max_attempts": 4})
        self.assertIn("the policy changed, and attempts got worse: baseline 3, observed 4",
                      self.gate(code=1))
        self.write("policy.json", {"max_attempts": 2})
        self.assertIn("attempts got better", self.gate())
        self.assertEqual(self.read("b.json"), recorded)

    def test_a_changed_scenario_is_told_apart_but_a_reworded_one_is_the_same(self):
        self.gate("--update")
        recorded = self.read("b.json")
        self.write("s/down.json", {"description": "new words", **dict(reversed(DOWN.items()))})
        self.gate("--update")
        self.assertEqual(self.read("b.json"), recorded)
        self.write("s/down.json", json.dumps(DOWN).replace("10ms", "5ms"))
        self.assertIn("the scenario changed", self.gate(code=1))

    def test_a_filtered_update_keeps_the_other_cases(self):
        self.write("s/other.json", DOWN)
        self.gate("--update")
        self.gate("--update", "--filter", "oth*r")
        self.assertEqual(len(json.loads(self.read("b.json"))["cases"]), 2)

    def test_it_uses_the_baselines_seed(self):
        self.write("policy.json", {"max_attempts": 3, "backoff": {"base": "1s", "jitter": "full"}})
        self.gate("--update", "--seed", 77)
        self.assertEqual(json.loads(self.gate("--format", "json"))["results"][0]["seed"], 77)

    def test_a_random_case_gets_enough_runs_to_compare(self):
        self.write("s/down.json", {**DOWN, "runs": 1, "expect": {"successes": 0}})
        self.write("policy.json", {"max_attempts": 3, "backoff": {"base": "1s", "jitter": "full"}})
        self.gate("--update", "--runs", 2, code=2)
        self.gate("--update")
        self.assertIn("attempts got worse", self.gate("--set", "policy.max_attempts=4", code=1))
        self.assertIn("may be worse", self.gate("--set", "policy.backoff.base=1200ms"))

    def test_update_does_not_replace_a_file_that_is_no_baseline(self):
        self.retrysim("test", "s", "--baseline", "policy.json", "--update", code=2)
        self.assertEqual(json.loads(self.read("policy.json")), {"max_attempts": 3})


class Verify(CommandTest):
    def test_a_counterexample_replays_as_it_is(self):
        text = self.retrysim("verify", "tool-wrapper", "--counterexample", "c.json", code=1).stdout
        self.assertIn("DUPLICATE COMMIT", text)
        self.assertIn("DUPLICATE COMMIT", self.retrysim("run", "c.json").stdout)
        self.retrysim("test", "c.json", code=1)
        self.retrysim("test", "c.json", "-p", "recommended")

    def test_a_pass_says_what_it_covered_and_writes_no_counterexample(self):
        text = self.retrysim("verify", "recommended", "--expect", "elapsed_ms<=10000",
                             "--counterexample", "c.json").stdout
        self.assertRegex(text, r"All [\d,]+ sequences")
        self.assertIn("Not covered", text)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_search_cut_short_exits_3(self):
        self.retrysim("verify", "recommended", "--max-sequences", 10, code=3)

    def test_a_scenario_gives_the_server_and_the_calls(self):
        self.write("p.json", {"timeout": "1s", "idempotency_key": "by_payload"})
        self.retrysim("verify", "p.json")
        text = self.retrysim("verify", "p.json", "--scenario", "equal-purchases", code=1).stdout
        self.assertIn("suppressed_effects can be 1", text)

    def test_a_policy_that_is_never_used_is_not_verified(self):
        self.write("s.json", {"dependencies": {"api": {}},
                              "calls": [{"to": "api", "policy": "recommended"}]})
        self.retrysim("verify", "blind-retry", "--scenario", "s.json", code=2)
        self.assertIn("never used", self.retrysim("compare", "s.json", "-p", "no-retry").stdout)

    def test_a_bad_bound_is_refused(self):
        for bound in ("elapsed_ms", "attempts<3", "atempts=1", "latency_p99_ms<=1", "cost<=1"):
            self.retrysim("verify", "recommended", "--expect", bound, code=2)


if __name__ == "__main__":
    unittest.main()
