"""gRPC, Envoy and Istio configs as policies. Expected values follow from each system's rules."""

import json
import time
import unittest

from import_support import ImportTest

GRPC_RETRY = {"maxAttempts": 4, "initialBackoff": "0.2s", "maxBackoff": "1s",
              "backoffMultiplier": 3, "retryableStatusCodes": ["UNAVAILABLE"]}

ISTIO = """\
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata: {name: shop}
spec:
  http:
  - name: pay
    route: [{destination: {host: pay, subset: v2}}]
    timeout: 10s
    mirror: {host: shadow}
    retries: {attempts: 3, perTryTimeout: 2s, retryOn: "reset,503", backoff: 10ms}
  - name: browse
    route: [{destination: {host: catalog}}]
  - name: once
    route: [{destination: {host: catalog}}]
    retries: {attempts: 0}
---
kind: DestinationRule
spec:
  host: pay.shop.svc.cluster.local
  trafficPolicy: {connectionPool: {http: {maxRetries: 7}}, outlierDetection: {interval: 5s}}
  subsets:
  - {name: v2, trafficPolicy: {connectionPool: {http: {maxRetries: 9}}}}
---
"""


def grpc(**entry):
    return {"methodConfig": [{"name": [{"service": "shop.Pay"}], **entry}]}


def envoy(action, host="", clusters=""):
    return (f"virtual_hosts:\n- name: shop\n  domains: ['*']\n  {host}\n  routes:\n"
            f"  - match: {{prefix: /}}\n    route: {{cluster: pay, {action}}}\n{clusters}")


class Grpc(ImportTest):
    def test_jitter_follows_the_cap(self):
        self.write("g.json", grpc(retryPolicy=GRPC_RETRY, timeout="30s"))
        self.assertEqual(self.waits("g.json"), [[160, 240], [480, 720], [800, 1200]])
        self.assertEqual(self.imported("g.json")[0]["deadline"], "30s")

    def test_a_code_covers_the_plain_failures_that_map_to_it_and_no_other_code(self):
        self.write("g.json", grpc(retryPolicy={**GRPC_RETRY, "retryableStatusCodes": [14]}))
        for outcome in ({"status": "UNAVAILABLE"}, {"status": 429}, {"status": 504},
                        {"fault": "reset"}, {"fault": "refused"}):
            self.assertEqual(self.attempts("g.json", outcome), 4, outcome)
        for status in ("RESOURCE_EXHAUSTED", "DEADLINE_EXCEEDED", 500, 400):
            self.assertEqual(self.attempts("g.json", {"status": status}), 1, status)

    def test_more_than_five_attempts_become_five(self):
        policy, notes = self.imported(
            self.write("g.json", grpc(retryPolicy={**GRPC_RETRY, "maxAttempts": "100"})))
        self.assertEqual(policy["max_attempts"], 5)
        self.assertIn("overrides 100", notes)

    def test_throttling_matches_the_sequence_in_grpc_gos_own_test(self):
        self.write("g.json", {**grpc(retryPolicy=GRPC_RETRY),
                              "retryThrottling": {"maxTokens": 10, "tokenRatio": 0.5}})
        script = [{"status": "OK" if i in (0, 3, 6, 10, 11, 12, 13, 14, 16) else "UNAVAILABLE"}
                  for i in range(18)]
        log = self.against("g.json", *script, repeat=12)
        self.assertEqual([line["attempts"] for line in log if line["type"] == "call"],
                         [1, 3, 3, 2, 1, 1, 1, 1, 1, 1, 2, 1])

    def test_hedges_go_out_one_delay_apart(self):
        self.write("g.json", grpc(hedgingPolicy={"maxAttempts": 3, "hedgingDelay": "1s"}))
        log = self.against("g.json", {"latency": "9s"})
        self.assertEqual(sorted(line["start_ms"] for line in log if line["type"] == "attempt"),
                         [0, 1000, 2000])

    def test_the_method_wins_then_the_service_then_the_catch_all(self):
        self.write("g.json", {"methodConfig": [
            {"name": [{}], "timeout": "1s"},
            {"name": [{"service": "Pay"}], "timeout": "2s"},
            {"name": [{"service": "Cart"}, {"service": "Pay", "method": "Go"}], "timeout": "3s"}]})
        for name, deadline in (("Pay/Go", "3s"), ("Pay/Stop", "2s"), ("Other/Go", "1s")):
            self.assertEqual(self.imported("g.json", "--select", name)[0]["deadline"], deadline)
        self.assertIn("or Pay/Go", self.refusal("import", "g.json"))

    def test_what_grpc_rejects_is_refused(self):
        for key in GRPC_RETRY:
            retry = {k: v for k, v in GRPC_RETRY.items() if k != key}
            message = self.refusal("import", self.write("g.json", grpc(retryPolicy=retry)))
            self.assertRegex(message, rf'^g\.json:\d+:\d+: .*"{key}"')
        self.write("g.json", grpc(retryPolicy=GRPC_RETRY, hedgingPolicy={"maxAttempts": 2}))
        self.assertIn("not both", self.refusal("import", "g.json"))


class Envoy(ImportTest):
    def test_defaults_are_filled_in_and_reported(self):
        policy, notes = self.imported(self.write("e.yaml", envoy("retry_policy: {retry_on: 5xx}")))
        self.assertEqual((policy["max_attempts"], policy["deadline"], policy["retry_budget"]),
                         (2, "15s", {"concurrent": 3}))
        self.assertIn("e.yaml:7:27: default: num_retries is 1", notes)
        self.assertIn("default: the route's timeout is 15s", notes)

    def test_waits_double_up_to_ten_times_the_base(self):
        self.write("e.yaml", envoy("retryPolicy: {retryOn: reset, numRetries: 5}"))
        self.assertEqual(self.waits("e.yaml"), [[0, 25], [0, 50], [0, 100], [0, 200], [0, 250]])

    def test_each_condition_retries_what_envoy_does(self):
        outcomes = {"500": {"status": 500}, "503": {"status": 503}, "409": {"status": 409},
                    "grpc": {"status": "UNAVAILABLE"}, "reset": {"fault": "reset"},
                    "refused": {"fault": "refused"}, "timeout": {"fault": "hang"}}
        for condition, expected in {
                "5xx": "500 503 reset refused timeout", "reset": "reset refused timeout",
                "gateway-error": "503 reset refused timeout", "connect-failure": "refused",
                "retriable-4xx": "409", "retriable-status-codes": "500", "unavailable": "grpc",
                "canceled": ""}.items():
            self.write("e.yaml", envoy(f"retry_policy: {{retry_on: {condition}, "
                                       "per_try_timeout: 1s, retriable_status_codes: [500]}"))
            retried = [name for name, outcome in outcomes.items()
                       if self.attempts("e.yaml", outcome) == 2]
            self.assertEqual(retried, expected.split(), condition)

    def test_a_route_inherits_its_hosts_policy_or_replaces_it_whole(self):
        host = "retry_policy: {retry_on: 5xx, num_retries: 4, per_try_timeout: 1s}"
        self.assertEqual(self.imported(self.write("e.yaml", envoy("", host)))[0]["max_attempts"], 5)
        own = self.imported(self.write("e.yaml", envoy("retry_policy: {retry_on: 5xx}", host)))[0]
        self.assertEqual((own["max_attempts"], own.get("timeout")), (2, None))

    def test_a_per_try_timeout_must_be_shorter_than_an_enabled_route_timeout(self):
        for timeout, expected in (("21s", "20s"), ("20s", None), ("0s", "20s")):
            self.write("e.yaml", envoy(
                f"timeout: {timeout}, retry_policy: {{retry_on: 5xx, per_try_timeout: 20s}}"))
            self.assertEqual(self.imported("e.yaml")[0].get("timeout"), expected)

    def test_a_reset_header_is_stretched_by_half_or_dropped_above_its_maximum(self):
        self.write("e.yaml", envoy("retry_policy: {retry_on: 5xx, rate_limited_retry_back_off: "
                                   "{reset_headers: [{name: Retry-After}], max_interval: 4s}}"))
        for hint, wait in (("4s", 6000), ("5s", 25)):
            log = self.against("e.yaml", {"status": 503, "retry_after": hint})
            self.assertEqual([line["wait_ms"] for line in log if line["type"] == "retry"], [wait])

    def test_a_clusters_budget_overrides_its_max_retries(self):
        for limits, expected in (
                ("max_retries: 8", {"concurrent": 8}),
                ("max_retries: 8, retry_budget: {budget_percent: {value: 15}}",
                 {"concurrent": 3, "concurrent_ratio": 0.15})):
            clusters = "clusters: [{name: pay, circuit_breakers: {thresholds: [{%s}]}}]" % limits
            self.write("e.yaml", envoy("retry_policy: {retry_on: 5xx}", clusters=clusters))
            self.assertEqual(self.imported("e.yaml")[0]["retry_budget"], expected)
        self.assertIn("no routes", self.refusal("import", self.write("e.yaml", clusters)))

    def test_a_misspelt_key_is_not_dropped_in_silence(self):
        self.write("e.yaml", envoy("retry_policy: {retry_on: 5xx, num_retrys: 4}"))
        self.assertIn('not simulated: "num_retrys"', self.imported("e.yaml")[1])


class Istio(ImportTest):
    def setUp(self):
        super().setUp()
        self.write("vs.yaml", ISTIO)

    def test_attempts_counts_retries(self):
        self.assertEqual(self.attempts("vs.yaml#pay", {"status": 503}), 4)
        self.assertEqual(self.attempts("vs.yaml#pay", {"status": 500}), 1)
        self.assertEqual(self.attempts("vs.yaml#shop/once", {"fault": "refused"}), 1)
        self.assertEqual(self.waits("vs.yaml#pay"), [[0, 10], [0, 20], [0, 40]])

    def test_the_mesh_default_retries_connections_but_not_503(self):
        self.assertEqual(self.attempts("vs.yaml#browse", {"fault": "refused"}), 3)
        self.assertEqual(self.attempts("vs.yaml#browse", {"status": 503}), 1)

    def test_the_subsets_limit_applies(self):
        policy, notes = self.imported("vs.yaml", "--select", "pay")
        self.assertEqual(policy["retry_budget"], {"concurrent": 9})
        self.assertIn('not simulated: "outlierDetection"', notes)

    def test_several_policies_need_a_selection(self):
        for words in (["import", "vs.yaml"], ["show", "vs.yaml"], ["show", "vs.yaml#shop"],
                      ["show", "vs.yaml#nope"]):
            self.assertIn("  shop/pay (line 6)\n  shop/browse (line 11)\n  shop/once (line 13)",
                          self.refusal(*words))

    def test_conditions_without_attempts_are_refused(self):
        self.write("vs.yaml", ISTIO.replace("attempts: 3, ", ""))
        self.assertIn("vs.yaml:10:5: Istio refuses", self.refusal("show", "vs.yaml#pay"))

    def test_a_config_in_place_says_what_it_leaves_out_once(self):
        self.write("tests/s.json", {
            "dependencies": {"api": {"script": [{"status": 503}]}}, "calls": [{"to": "api"}],
            "policies": [
                {"policy": "../vs.yaml#pay", "expect": {"attempts": 4}},
                {"policy": {"extends": "../vs.yaml#pay", "max_attempts": 2},
                 "expect": {"attempts": 2}},
                {"policy": {"max_attempts": 3, "wraps": "../vs.yaml#pay"},
                 "expect": {"attempts": 12}}]})
        self.write("tests/grpc.json", grpc(retryPolicy=GRPC_RETRY))
        notes = self.retrysim("test", "tests").stderr
        self.assertEqual(notes.count('vs.yaml:9:5: not simulated: "mirror"'), 1)
        shown = json.loads(self.retrysim("show", "vs.yaml#pay", "--format", "json").stdout)
        self.assertEqual(shown["policy"]["name"], "vs#pay")
        self.assertIn('Not simulated: "mirror"', shown["policy"]["description"])

    def test_an_imported_file_behaves_as_its_config_does(self):
        self.retrysim("import", "vs.yaml", "--select", "pay", "-o", "pay.json")
        first, second = self.results("compare", "short-outage", "-p", "pay.json",
                                     "-p", "vs.yaml#pay", "--runs", "5")
        self.assertEqual(first["metrics"], second["metrics"])

    def test_shards_carry_the_config_with_them(self):
        words = ["compare", "short-outage", "-p", "vs.yaml#pay", "--runs", "6"]
        whole = self.results(*words)
        for part in (1, 2):
            self.retrysim(*words, "--shard", f"{part}/2", "-o", f"{part}.shard")
        (self.folder / "vs.yaml").unlink()
        self.assertEqual(self.results("merge", "1.shard", "2.shard"), whole)

    def test_validate_checks_every_policy(self):
        self.assertRegex(self.retrysim("validate", "vs.yaml").stdout, r"ok +config +vs\.yaml")
        self.write("vs.yaml", ISTIO.replace("attempts: 0", "attempts: -1"))
        self.assertIn('vs.yaml:15:25: "attempts" must be', self.refusal("validate", "vs.yaml"))

    def test_a_config_is_no_scenario_and_is_never_overwritten(self):
        self.assertIn("give it with -p", self.refusal("run", "vs.yaml"))
        self.assertIn("is an input",
                      self.refusal("import", "vs.yaml", "--select", "pay", "-o", "vs.yaml"))
        self.assertEqual(self.read("vs.yaml"), ISTIO)


class Yaml(ImportTest):
    def test_files_as_people_save_them_give_the_same_policy(self):
        expected = self.imported(self.write("vs.yaml", ISTIO), "--select", "pay")[0]
        for content in ("\ufeff" + ISTIO.replace("\n", "\r\n"), ISTIO.encode("utf-16")):
            self.assertEqual(self.imported(self.write("a.yml", content), "--select", "pay")[0],
                             expected)
        piped = self.retrysim("import", "-", "--select", "pay", input=ISTIO)
        self.assertEqual(json.loads(piped.stdout), expected)

    def test_own_keys_win_over_merged_ones(self):
        self.write("e.yaml", "common: &common {retry_on: 5xx, num_retries: 1}\n" +
                   envoy("retry_policy: {num_retries: 6, <<: *common}"))
        self.assertEqual(self.attempts("e.yaml", {"status": 500}), 7)

    def test_limits_refuse_a_file_within_a_second(self):
        laughs = "a0: &a0 [ha]\n" + "".join(
            f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 10)}]\n" for i in range(1, 10))
        for content, message in (
                (laughs, "expand to at most 100000 values"),
                (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 100}]", "and 8 MB"),
                ("a: &a [*a]", "inside the value"),
                ("a: " + "[" * 10_000, "at most 64 deep"),
                (",", "not YAML"),
                ("#" * (9 << 20), "8 MB")):
            self.write("big.yaml", content)
            start = time.monotonic()
            self.assertIn(message, self.refusal("import", "big.yaml"))
            self.assertLess(time.monotonic() - start, 1, message)

    def test_mistakes_have_a_place(self):
        for content, message in (
                ("a: 1\na: 2\n", 'x.yaml:2:1: "a" is given twice'),
                ("a: {{ .Values.a }}\n", "render it first"),
                (envoy("timeout: 5"), 'x.yaml:7:36: "timeout" must be a duration'),
                ("kind: Deployment\n", "this is no gRPC service config")):
            self.assertIn(message, self.refusal("show", self.write("x.yaml", content)))


if __name__ == "__main__":
    unittest.main()
