"""resilience4j's Spring settings as policies. Expected values follow from its source."""

import unittest

from import_support import ImportTest

YAML = """\
resilience4j.retry:
  configs:
    default:
      max-attempts: 4
      wait-duration: 100
      retry-exceptions:
        - org.springframework.web.client.HttpServerErrorException
        - java.util.concurrent.TimeoutException
      ignore-exceptions: org.springframework.web.client.HttpServerErrorException$NotImplemented
  instances.pay:
resilience4j:
  circuitbreaker.backends.pay: {slidingWindowSize: 2, waitDurationInOpenState: PT5S}
  timelimiter.instances.pay.timeoutDuration: 2s
  bulkhead.instances.pay.maxConcurrentCalls: 5
"""

PROPERTIES = """\
# The same settings.
resilience4j.retry.configs.default.maxAttempts=4
resilience4j.retry.configs.default.wait_duration : 100ms
resilience4j.retry.configs.default.retryExceptions[0]=\\
    org.springframework.web.client.HttpServerErrorException
resilience4j.retry.configs.default.retryExceptions[1]=java.util.concurrent.TimeoutException
resilience4j.retry.configs.default.ignoreExceptions \\
    org.springframework.web.client.HttpServerErrorException.NotImplemented
resilience4j.retry.instances.pay.baseConfig=default
resilience4j.circuitbreaker.instances[pay].sliding-window-size=2
resilience4j.circuitbreaker.instances.pay.waitDurationInOpenState=5000
resilience4j.timelimiter.instances.pay.timeoutDuration=2S
resilience4j.bulkhead.instances.pay.maxConcurrentCalls=5
"""


class Resilience4j(ImportTest):
    def retry(self, own, default=""):
        return self.write("a.yml", f"resilience4j.retry.instances.a: {{{own}}}\n"
                                   f"resilience4j.retry.configs.default: {{{default}}}\n")

    def test_yaml_and_properties_agree(self):
        expected, notes = self.imported(self.write("a.yml", YAML))
        self.assertIn('not simulated: the bulkhead "pay"', notes)
        for text in (PROPERTIES, "\ufeff" + PROPERTIES.replace("\n", "\r\n")):
            self.assertEqual(self.imported(self.write("a.properties", text))[0], expected)

    def test_exception_classes_select_failures(self):
        self.write("a.yml", YAML.replace("slidingWindowSize: 2", "slidingWindowSize: 50"))
        for outcome, attempts in (({"status": 503}, 4), ({"fault": "hang"}, 4),
                                  ({"status": 501}, 1), ({"status": 429}, 1),
                                  ({"fault": "reset"}, 1)):
            self.assertEqual(self.attempts("a.yml", outcome), attempts, outcome)

    def test_an_unknown_class_is_a_stated_guess(self):
        notes = self.imported(self.retry("retryExceptions: [com.example.Flaky]"))[1]
        self.assertIn('assumed: "retryExceptions" names only code that is not known', notes)

    def test_the_retry_waits_and_then_meets_the_open_breaker(self):
        call = self.against(self.write("a.yml", YAML), {"status": 503})[-1]
        self.assertEqual((call["attempts"], call["latency_ms"], call["stop"]), (2, 200, "breaker"))

    def test_aspect_order_puts_the_time_limit_around_the_retries(self):
        self.write("a.yml", YAML + "  timelimiter.time-limiter-aspect-order: 1\n")
        call = self.against("a.yml", {"fault": "hang"})[-1]
        self.assertEqual((call["attempts"], call["latency_ms"]), (1, 2000))

    def test_growth_is_truncated_to_milliseconds_at_each_step(self):
        self.retry("maxAttempts: 6, waitDuration: 500, enableExponentialBackoff: true")
        self.assertEqual([low for low, _ in self.waits("a.yml")], [500, 750, 1125, 1687, 2530])

    def test_the_cap_follows_the_jitter(self):
        self.retry("waitDuration: 1s, enableExponentialBackoff: true, enableRandomizedWait: true, "
                   "exponentialBackoffMultiplier: 2, randomizedWaitFactor: 0.25, "
                   "exponentialMaxWaitDuration: 2s")
        self.assertEqual(self.waits("a.yml"), [[750, 1250], [1500, 2000]])

    def test_settings_that_resilience4j_drops_are_dropped_and_reported(self):
        grows = "enableExponentialBackoff: true"
        for own, default, waits, dropped in (
                (grows, "waitDuration: 1s", [[1000, 1000]] * 2, "enableExponentialBackoff"),
                (f"waitDuration: 1s, {grows}, exponentialMaxWaitDuration: 1s", "",
                 [[1000, 1000], [1500, 1500]], "exponentialMaxWaitDuration"),
                ("waitDuration: 1s", "enableRandomizedWait: true, randomizedWaitFactor: 0.1",
                 [[500, 1500]] * 2, "randomizedWaitFactor")):
            self.assertEqual(self.waits(self.retry(own, default)), waits)
            self.assertIn(f'not simulated: "{dropped}"', self.imported("a.yml")[1])

    def test_the_old_name_of_max_attempts_is_read_with_a_warning(self):
        policy, notes = self.imported(self.retry("maxRetryAttempts: 6"))
        self.assertEqual(policy["max_attempts"], 6)
        self.assertIn("2.x ignores that key", notes)

    def test_instances_with_different_names_are_paired_by_the_selection(self):
        self.write("a.yml", "resilience4j.retry.instances.r.maxAttempts: 2\n"
                            "resilience4j.circuitbreaker.instances.b:\n"
                            "  {slidingWindowType: TIME_BASED, slidingWindowSize: 20}\n")
        self.assertIn('select "r+b"', self.imported("a.yml", "--select", "r")[1])
        policy = self.imported("a.yml", "--select", "r+b")[0]
        self.assertEqual((policy["max_attempts"], policy["breaker"]["window"],
                          policy["breaker"]["min_calls"]), (2, "20s", 100))
        self.assertIn("no policy", self.refusal("import", "a.yml", "--select", "r+typo"))

    def test_a_profile_overrides_only_when_selected(self):
        self.write("a.yml", "resilience4j.retry.instances.a: {maxAttempts: 2, waitDuration: 7}\n"
                            "---\nspring.config.activate.on-profile: prod\n"
                            "resilience4j.retry.instances.a.max-attempts: 3\n")
        self.assertEqual(self.waits("a.yml#a"), [[7, 7]])
        self.assertEqual(self.waits("a.yml#a@prod"), [[7, 7]] * 2)
        self.assertIn("a@prod", self.refusal("import", "a.yml"))

    def test_placeholders_need_a_value_or_a_fallback(self):
        self.assertEqual(self.imported(self.retry("maxAttempts: '${N:5}'"))[0]["max_attempts"], 5)
        self.write("a.yml", "app.n: 7\nresilience4j.retry.instances.a.maxAttempts: ${app.n:5}")
        self.assertEqual(self.imported("a.yml")[0]["max_attempts"], 7)
        self.assertIn('placeholder "N"', self.refusal("import", self.retry("maxAttempts: '${N}'")))

    def test_a_missing_or_circular_base_config_is_refused(self):
        self.assertIn('not "nope"', self.refusal("import", self.retry("baseConfig: nope")))
        self.write("a.yml", "resilience4j.retry:\n  instances.a.baseConfig: x\n"
                            "  configs: {x.baseConfig: y, y.baseConfig: x}")
        self.assertIn("circle", self.refusal("import", "a.yml"))


if __name__ == "__main__":
    unittest.main()
