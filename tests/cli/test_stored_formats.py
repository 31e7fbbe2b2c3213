"""Files that a release wrote or read. They are never regenerated: each later version opens them."""

import unittest

from support import ROOT, CommandTest

STORED = ROOT / "tests/stored"


class StoredFormats(CommandTest):
    def test_scenario_policy_and_baseline(self):
        (result,) = self.results("test", STORED / "scenario-1.json",
                                 "--baseline", STORED / "baseline-1.json")
        self.assertEqual(result["baseline"], {"changed": "nothing", "changes": []})

    def test_shard(self):
        (result,) = self.results("merge", STORED / "shard-1.json")
        self.assertEqual(result["metrics"]["elapsed_ms"], 4120)
        self.assertEqual(result["tools"]["charge"]["cost"], 1)
        self.assertEqual(result["dependencies"]["shop"]["replays"], 2)

    def test_a_newer_format_is_refused(self):
        for name, command in [("baseline-1.json", ["test", "dead-service", "--baseline"]),
                              ("shard-1.json", ["merge"])]:
            text = (STORED / name).read_text()
            self.write("new.json", text.replace('"format": 1', '"format": 2'))
            self.assertIn("upgrade retrysim", self.retrysim(*command, "new.json", code=2).stderr)


if __name__ == "__main__":
    unittest.main()
