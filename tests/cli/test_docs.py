"""Runs the examples of the README and the manual, and checks that the reference is complete.

A block opened with ```json title="NAME" is written to that file. In a ```console block, a line
that starts with "$ " is run, and the lines after it are its output; "..." skips any lines.
"""

import json
import re
import unittest

from support import ROOT, CommandTest

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.M | re.S)


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", {})
    if isinstance(schema, (dict, list)):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from keys_in(part)


class Docs(CommandTest):
    def check_session(self, session):
        for example in re.split(r"^\$ ", session, flags=re.M)[1:]:
            command, expected = re.match(r"((?:.*\\\n)*.*)\n((?s:.*))", example).groups()
            output = self.shell(f"exec 2>&1; set +e; {command}\ntrue").stdout
            pattern = "".join("(?:.*\n)*?" if line == "..." else re.escape(line) + "\n"
                              for line in expected.split("\n")[:-1])
            self.assertTrue(re.fullmatch(pattern, output), f"$ {command}\n{output}")

    def test_examples_print_what_they_show(self):
        sessions = 0
        for page in PAGES:
            self.setUp()
            with self.subTest(page=page.name):
                for kind, name, text in BLOCK.findall(page.read_text()):
                    if name:
                        self.write(name, text)
                    elif kind == "console":
                        self.check_session(text)
                        sessions += 1
        self.assertGreater(sessions, 20)

    def test_every_key_metric_and_flag_is_documented(self):
        manual = "".join(page.read_text() for page in PAGES)
        words = set(re.findall(r"[\w$-]+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
        names = set(keys_in(json.loads(self.retrysim("schema").stdout)))
        metrics = json.loads(self.retrysim("list", "metrics", "--format", "json").stdout)["metrics"]
        names |= {m["name"].split(".")[-1].replace("success_latency", "latency") for m in metrics}
        man = self.retrysim("help", "--format", "man").stdout.replace("\\-", "-")
        names |= set(re.findall(r"^\.B \\&(?:-\w, )?(--[\w-]+)", man, re.M))
        self.assertEqual(names - words, set())

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")

    def test_the_library_example_is_the_one_that_is_built(self):
        self.assertIn((ROOT / "tests/package/consumer/main.cpp").read_text(),
                      (ROOT / "docs/cpp.md").read_text())


if __name__ == "__main__":
    unittest.main()
