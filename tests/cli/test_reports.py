"""What run, compare and show print, in each format."""

import csv
import io
import json
import os
import pty
import re
import shlex
import subprocess
import unittest
from xml.etree import ElementTree

import jsonschema

from support import BINARY, ENVIRONMENT, ROOT, CommandTest

HOSTILE = "=cmd|'x'!A1 <script>alert(1)</script> \x1b[31m\x9b\u202e `|\" @team\n::error::x $(id)"


class Reports(CommandTest):
    def test_tables_fit_100_columns_and_hold_the_main_columns(self):
        text = self.retrysim("compare", "built-in").stdout
        self.assertEqual([line for line in text.split("\n") if len(line) > 100], [])
        headers = re.findall(r"^policy +success +attempts +elapsed +trips +duplicates", text, re.M)
        self.assertEqual(len(headers), len(list((ROOT / "scenarios").glob("*.json"))))

    def test_the_command_under_a_finding_replays_it(self):
        self.write("my flaky shop.json", {
            "dependencies": {"shop": {"faults": [{"fault": "drop_response", "probability": 0.02}]}},
            "calls": [{"to": "shop", "write": True}],
            "policies": [{"name": "it's mine", "extends": "blind-retry"}]})
        text = self.retrysim("compare", "my flaky shop.json", "--seed", 5).stdout
        command = re.search(r"committed twice.*?\n    (retrysim run [^\n]*)", text, re.S)[1]
        self.assertIn("DUPLICATE COMMIT", self.shell(command).stdout)

    def test_runs_of_a_comparison_can_be_replayed_one_by_one(self):
        words = ["shared-rate-limit", "-p", "recommended"]
        mean = self.results("compare", *words, "--runs", 4)[0]["metrics"]["attempts"]
        each = [self.results("run", *words, "--run", n)[0]["metrics"]["attempts"]
                for n in range(1, 5)]
        self.assertEqual(mean, sum(each) / 4)

    def test_any_number_of_jobs_gives_the_same_bytes(self):
        outputs = {self.retrysim("compare", "call-chain", "--format", "json", "-j", jobs).stdout
                   for jobs in (1, 2, 7)}
        self.assertEqual(len(outputs), 1)

    def test_it_says_what_never_fired_and_what_was_ignored(self):
        self.write("s.json", {
            "dependencies": {"db": {"faults": [{"status": 503, "from": "1h"}]}},
            "calls": [{"to": "db", "write": True}]})
        text = self.retrysim("compare", "s.json", "-p", "recommended").stdout
        self.assertIn("Fault 1 of db never fired", text)
        self.assertIn("ignored the keys of recommended", text)

    def test_it_says_when_tokens_are_missing_or_a_ceiling_ends_a_workflow(self):
        self.write("s.json", {
            "dependencies": {"llm": {}}, "calls": [{"to": "llm", "repeat": 10}],
            "rate_card": {"revision": "r", "rates": {"llm": {"per_request": 1,
                                                             "input_per_million": 3}}},
            "ceiling": {"cost": 1}})
        text = " ".join(self.retrysim("compare", "s.json", "-p", "no-retry").stdout.split())
        self.assertIn('no call to it has "tokens"', text)
        self.assertIn("0% of workflows succeeded", text)

    def test_policies_with_one_name_are_told_apart(self):
        for folder in ("old", "new"):
            self.write(f"{folder}/policy.json", {"timeout": "1s"})
        results = self.results("compare", "dead-service", "-p", "old/policy.json",
                               "-p", "new/policy.json")
        self.assertEqual([r["policy"] for r in results], ["old/policy.json", "new/policy.json"])

    def test_colour_is_for_terminals_only(self):
        def on_terminal(**env):
            reader, writer = pty.openpty()
            with subprocess.Popen([BINARY, "run", "dropped-charge", "-p", "blind-retry"],
                                  stdout=writer, env={**ENVIRONMENT, "TERM": "xterm", **env}):
                text = os.read(reader, 4096)
            os.close(reader)
            os.close(writer)
            return text

        self.assertIn(b"\x1b[", on_terminal())
        self.assertNotIn(b"\x1b", on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b", self.retrysim("run", "dropped-charge").stdout)

    def test_show_gives_waits_and_the_worst_case(self):
        shown = json.loads(self.retrysim("show", "fixed-backoff", "--format", "json").stdout)
        self.assertEqual(shown["layers"], [{"waits_ms": [[250, 430], [500, 680]]}])
        self.assertEqual(shown["worst_case"], {"requests": 3, "elapsed_ms": 9000 + 430 + 680})
        self.assertIn("does not reach attempt 4", self.retrysim("show", "tool-wrapper").stdout)

    def test_a_shown_policy_is_the_same_policy(self):
        for path in (ROOT / "policies").glob("*.json"):
            shown = json.loads(self.retrysim("show", path.stem, "--format", "json").stdout)
            self.write("shown.json", shown["policy"])
            self.assertEqual(*[self.results("compare", "rate-limited", "dead-service", "-p", name,
                                            "--runs", 3, "--set", "scenario.until=1h")
                               for name in (path.stem, "shown.json")])

    def test_schemas_accept_the_built_ins_and_reject_mistakes(self):
        for kind, folder, mistakes in [
                ("scenario", "scenarios", [{"calls": []}, {"dependencies": {"a": {"latency": 5}},
                                                           "calls": [{"to": "a"}]}]),
                ("policy", "policies", [{"max_atempts": 3}, {"backoff": {"base": "1s"}},
                                        {"max_attempts": 2, "retry_on": [200]}])]:
            schema = json.loads(self.retrysim("schema", kind).stdout)
            jsonschema.Draft202012Validator.check_schema(schema)
            validator = jsonschema.Draft202012Validator(schema)
            for path in (ROOT / folder).glob("*.json"):
                validator.validate(json.loads(re.sub(r"^ *//.*", "", path.read_text(), flags=re.M)))
            for mistake in mistakes:
                self.assertFalse(validator.is_valid(mistake), mistake)


class UsersText(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("s.json", {
            "name": HOSTILE, "description": HOSTILE,
            "dependencies": {HOSTILE: {"faults": [{"status": 503, "code": HOSTILE,
                                                   "commits": True}]}},
            "calls": [{"to": HOSTILE, "name": HOSTILE, "write": True}], "load": {"clients": 2},
            "policies": [{"name": HOSTILE, "max_attempts": 2}], "expect": {"attempts": 0}})

    def outputs(self, output_format):
        return [self.retrysim(*words, "s.json", "--format", output_format, code=code).stdout
                for words, code in [(["run"], 0), (["compare"], 0), (["test"], 1),
                                    (["sweep", "--vary", "policy.max_attempts=1,2"], 0)]]

    def test_no_control_character_or_markup_gets_through(self):
        for output_format in ("text", "markdown", "csv", "html"):
            for text in self.outputs(output_format):
                self.assertNotRegex(text, "[\x1b\x9b\u202e]|\n *::")
        for text in self.outputs("html"):
            self.assertNotIn("<script", text)
        for text in self.outputs("markdown"):
            prose = re.sub(r"(`+)(?!`).*?\1", "", text.replace("\\`", ""), flags=re.S)
            self.assertNotRegex(prose, "<script|@team")

    def test_csv_holds_no_formula(self):
        for text in self.outputs("csv"):
            header, *rows = csv.reader(io.StringIO(text))
            for row in rows:
                self.assertEqual(len(row), len(header))
                self.assertTrue(row[0].startswith("'=cmd"))

    def test_json_and_junit_keep_the_name(self):
        self.assertEqual(self.results("compare", "s.json")[0]["policy"], HOSTILE)
        self.retrysim("test", "s.json", "--junit", "out.xml", code=1)
        self.assertIn("<script>", ElementTree.fromstring(self.read("out.xml"))[0].get("name"))

    def test_a_replay_command_passes_the_name_as_it_is(self):
        (result,) = self.results("test", "s.json", code=1)
        command = result["problems"][0]["command"] + " --format json"
        self.assertEqual(json.loads(self.shell(command).stdout)["results"][0]["policy"], HOSTILE)
        self.assertEqual(shlex.split(command)[:3], ["retrysim", "run", "s.json"])


if __name__ == "__main__":
    unittest.main()
