"""What the built-in agent scenarios promise beyond their metrics, as the log shows it."""

import unittest

from support import CommandTest


class AgentScenarios(CommandTest):
    def records(self, scenario, kind=None):
        return [record for record in self.log("run", scenario, "-p", "recommended")
                if kind in (None, record["type"])]

    def told(self, scenario):
        return [call["tool_result"] for call in self.records(scenario, "call")]

    def test_only_the_corrected_call_writes(self):
        scenario = "agent-invalid-arguments"
        self.assertEqual([r["agent_turn"] for r in self.records(scenario, "effect")], [2])
        self.assertIn("priority must be low, normal or high", self.told(scenario)[0]["content"])

    def test_a_source_that_is_down_gives_an_error_without_its_stack_trace(self):
        result = self.told("agent-source-down")[0]
        self.assertTrue(result["is_error"])
        self.assertRegex(result["content"], r"^Temporarily unavailable after 5 attempts in [\d.]+s")
        self.assertNotIn("pool.js", str(self.records("agent-source-down")))

    def test_a_foreign_order_reads_like_a_missing_one(self):
        foreign, missing = self.told("agent-foreign-order")
        self.assertEqual(foreign, missing)
        self.assertIn("Not found", foreign["content"])

    def test_an_expired_preview_commits_only_after_a_new_one(self):
        scenario = "agent-expired-preview"
        self.assertEqual([r["agent_turn"] for r in self.records(scenario, "effect")], [4])
        self.assertIn("expired", self.told(scenario)[1]["content"])

    def test_a_provider_timeout_closes_the_run_under_its_trace_id(self):
        refund, reply = self.records("agent-provider-timeout", "call")
        self.assertEqual((refund["disposition"], reply["disposition"]), ("first_try", "failed"))
        self.assertRegex(reply["trace_id"], "^[0-9a-f]{32}$")
        self.assertEqual(reply["trace_id"], refund["trace_id"])

    def test_a_carrier_timeout_is_two_attempts_one_retry_and_one_disposition(self):
        log = [r for r in self.records("agent-carrier-timeout") if r["type"] != "charge"]
        self.assertEqual([r["type"] for r in log], ["attempt", "retry", "attempt", "call"])
        self.assertEqual({r["workflow_id"] for r in log}, {1})
        self.assertEqual(log[-1]["disposition"], "after_retry")

    def test_the_log_reproduces_the_cost_from_a_rate_card_in_a_file(self):
        self.write("cards/prices.json", {"revision": "2027-01", "rates": {
            "llm": {"input_per_million": 3, "output_per_million": 15, "per_request": 0.001},
            "unused": {"per_request": 9}}})
        scenario = self.write("cards/slow.json", {
            "dependencies": {"llm": {"latency": "71s"}}, "rate_card": "prices.json",
            "calls": [{"to": "llm", "tokens": {"input": 1000, "output": 200}}],
            "policies": ["blind-retry"]})
        charges = [r for r in self.log("run", scenario) if r["type"] == "charge"]
        self.assertEqual({r["rate_card_revision"] for r in charges}, {"2027-01"})
        self.assertEqual([sum(r[key] for r in charges)
                          for key in ("requests", "input_tokens", "output_tokens")], [3, 3000, 600])
        self.assertAlmostEqual(sum(r["cost"] for r in charges), 3 * (0.001 + 0.003 + 0.003))
        self.assertEqual(self.results("run", scenario)[0]["metrics"]["cost"], 0.021)


if __name__ == "__main__":
    unittest.main()
