"""What `serve` puts on the wire, and what it survives."""

import json
import random
import resource
import socket
import struct
import time
import unittest

from serve_support import OK, ServeTest, api

GET = b"GET / HTTP/1.1\r\nHost: a\r\n\r\n"
LAST_GET = b"GET / HTTP/1.1\r\nConnection: close\r\n\r\n"
POST = b"POST / HTTP/1.1\r\nConnection: close\r\n"
CHUNKED = POST + b"Transfer-Encoding: chunked\r\n\r\n"


class Outcomes(ServeTest):
    def test_statuses_codes_and_bodies_follow_the_script(self):
        self.start(api(script=[{"status": 429, "code": 'a"\r\nb'}, {"status": 400, "body": "<b>"},
                               {"status": 201, "body": '{"id": 7}'}]))
        first, second, third = self.send(), self.send(), self.send()
        self.assertEqual((first.status, json.loads(first.body)["error"]["code"]), (429, 'a"\r\nb'))
        self.assertEqual((second.status, second.body, second.headers.get_content_type()),
                         (400, b"<b>", "text/plain"))
        self.assertEqual((third.status, third.body, third.headers.get_content_type()),
                         (201, b'{"id": 7}', "application/json"))

    def test_retry_after_is_rounded_up_to_whole_seconds(self):
        asked = ["0", "1ms", "1s", "1001ms", "1d"]
        self.start(api(script=[{"status": 503, "retry_after": wait} for wait in asked] + [OK]))
        self.assertEqual([self.send().headers["Retry-After"] for _ in range(6)],
                         ["0", "1", "1", "2", "86400", None])

    def test_latency_and_network_take_real_time(self):
        self.start(api(latency="200ms", network="50ms"))
        began = time.monotonic()
        self.send()
        self.assertGreaterEqual(time.monotonic() - began, 0.3)

    def test_a_rate_limit_says_when_to_come_back(self):
        self.start(api(rate_limit={"requests": "2/1h"}))
        responses = [self.send() for _ in range(3)]
        self.assertEqual([response.status for response in responses], [200, 200, 429])
        self.assertAlmostEqual(int(responses[2].headers["Retry-After"]), 1770, delta=30)

    def test_each_request_takes_the_tokens_of_the_largest_call(self):
        self.start({"dependencies": {"api": {"rate_limit": {"tokens": "1000/1d"}}},
                    "calls": [{"to": "api", "tokens": {"input": n}} for n in (1, 400)]})
        self.assertEqual([self.send().status for _ in range(3)], [200, 200, 429])

    def test_reset_and_refused_are_tcp_resets(self):
        self.start(api(script=[{"fault": "reset"}, {"fault": "refused"}]))
        for _ in range(2):
            self.assertRaises(ConnectionResetError, self.connect(GET).recv, 1)
        self.assertIn("reached the client as a reset", str(self.stop()["notes"]))

    def test_hang_and_drop_response_stay_open_and_silent(self):
        self.start(api(True, script=[{"fault": "hang"}, {"fault": "drop_response"}]))
        for _ in range(2):
            link = self.connect(POST + b"\r\n")
            link.settimeout(0.3)
            self.assertRaises(socket.timeout, link.recv, 1)
        self.assertMetrics(self.stop(), attempts=2, effects=1, unacknowledged_effects=1,
                           unfinished=1)

    def test_the_clock_starts_at_the_first_request(self):
        self.start(api(faults=[{"status": 503, "until": "200ms"}]))
        time.sleep(0.3)
        self.assertEqual(self.send().status, 503)
        time.sleep(0.3)
        self.assertEqual(self.send().status, 200)

    def test_dependencies_are_found_by_the_first_part_of_the_path(self):
        self.start({"dependencies": {"a": {"script": [{"status": 201}]},
                                     "b c": {"script": [{"status": 202}]}},
                    "calls": [{"to": "a"}, {"to": "b c"}]})
        paths = ["/a", "/a?x=/b", "/b%20c/v1/x", "http://any/a/x", "/ab", "/", "/%2"]
        self.assertEqual([self.send(path=path).status for path in paths],
                         [201, 201, 202, 201, 404, 404, 404])
        result = self.stop()
        self.assertMetrics(result, attempts=4)
        self.assertIn("3 requests got 404", result["notes"][0])


class Writes(ServeTest):
    def test_four_methods_write(self):
        self.start(api(True))
        for method in ["POST", "PUT", "PATCH", "DELETE", "GET", "HEAD", "OPTIONS"]:
            self.send(method)
        self.assertMetrics(self.stop(), calls=7, effects=4, duplicate_effects=0)

    def test_method_path_query_and_body_make_the_intent(self):
        self.start(api(True))
        for path, body in [("/a", "1"), ("/a", "2"), ("/b", "1"), ("/a?x", "1"), ("/a", "1")]:
            self.send("POST", path, body)
        self.assertMetrics(self.stop(), intents=4, effects=5, duplicate_effects=1)

    def test_the_intent_header_overrules_them(self):
        self.start(api(True))
        for intent, body in [("a", "1"), ("b", "1"), ("c", "1"), ("a", "2")]:
            self.send("POST", body=body, Retrysim_Intent=intent)
        self.assertMetrics(self.stop(), intents=3, duplicate_effects=1)

    def test_chunks_and_multipart_boundaries_do_not_change_the_intent(self):
        self.start(api(True))
        for boundary, text, size in [("abc", "x", 999), ("z" * 70, "x", 1), ("abc", "y", 7)]:
            body = f"--{boundary}\r\n\r\n{text * 99}\r\n--{boundary}--\r\n".encode()
            pieces = [body[at:at + size] for at in range(0, len(body), size)]
            self.send("POST", body=iter(pieces) if len(pieces) > 1 else body,
                      Content_Type=f'multipart/form-data; boundary="{boundary}"')
        self.assertMetrics(self.stop(), intents=2, duplicate_effects=1)

    def test_a_known_key_replays_or_refuses_another_payload(self):
        self.start(api(True, idempotency=True,
                       script=[{"status": 201, "body": "first"}, {"status": 200}]))
        first, again, other = [self.send("POST", body=body, idempotency_key="k",
                                         Retrysim_Intent="i") for body in "112"]
        self.assertIsNone(first.headers["Idempotent-Replayed"])
        self.assertEqual((again.status, again.headers["Idempotent-Replayed"]), (201, "true"))
        self.assertEqual(other.status, 422)
        self.assertMetrics(self.stop(), effects=1)

    def test_a_key_in_flight_is_a_conflict_even_after_its_client_left(self):
        self.start(api(True, idempotency=True, latency="1h"))
        self.connect(POST + b"Idempotency-Key: k\r\n\r\n").close()
        self.assertEqual(self.send("POST", Idempotency_Key="k").status, 409)
        self.assertMetrics(self.stop(), effects=1, successes=0, unacknowledged_effects=1)


class Protocol(ServeTest):
    def test_requests_share_a_connection_and_are_answered_in_order(self):
        self.start(api(script=[{"status": 503, "latency": "100ms"}, {"status": 204}, OK]))
        answers = self.exchange(GET + b"\r\n" + GET + LAST_GET).split(b"HTTP/1.1 ")[1:]
        self.assertEqual([answer[:3] for answer in answers], [b"503", b"204", b"200"])
        self.assertTrue(answers[1].endswith(b"\r\n\r\n"))

    def test_head_gets_the_headers_of_get_and_no_body(self):
        self.start(api())
        whole = self.exchange(b"GET / HTTP/1.0\r\n\r\n")
        self.assertEqual(self.exchange(b"HEAD / HTTP/1.0\r\n\r\n") + b'{"ok":true}\n', whole)

    def test_a_client_that_expects_100_continue_gets_it(self):
        self.start(api(True))
        link = self.connect(POST + b"Content-Length: 2\r\nExpect: 100-Continue\r\n\r\n")
        self.assertEqual(link.recv(99), b"HTTP/1.1 100 Continue\r\n\r\n")
        link.sendall(b"hi")
        self.assertEqual(link.recv(12), b"HTTP/1.1 200")

    def test_a_request_may_come_a_byte_at_a_time(self):
        self.start(api(True))
        link = self.connect()
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in CHUNKED + b"2;x=y\r\nhi\r\n0\r\nTrailer: 1\r\n\r\n":
            link.sendall(bytes([byte]))
            time.sleep(0.001)
        self.assertEqual(link.recv(12), b"HTTP/1.1 200")
        self.send("POST", body="hi")
        self.assertMetrics(self.stop(), duplicate_effects=1)

    def test_nonsense_and_oversize_requests_meet_no_dependency(self):
        self.start(api(True))
        limit = 8 << 20
        requests = [
            (b"400", random.Random(1).randbytes(999) + b"\r\n\r\n"),
            (b"400", b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"),
            (b"400", POST + b"Content-Length: -1\r\n\r\n"),
            (b"400", POST + b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab"),
            (b"400", POST + b"Transfer-Encoding: gzip\r\n\r\n"),
            (b"400", CHUNKED + b"zz\r\n"),
            (b"413", POST + b"Content-Length: %d\r\n\r\n" % (limit + 1) + b"a" * (limit + 1)),
            (b"413", CHUNKED + (b"100000\r\n" + b"a" * (1 << 20) + b"\r\n") * 9),
            (b"431", POST + b"A: b\r\n" * 20000 + b"\r\n"),
            (b"431", CHUNKED + b"1;" + b"a" * 99999),
        ]
        for status, request in requests:
            self.assertEqual(self.exchange(request)[9:12], status, request[:80])
        self.assertEqual(self.send("POST", body=b"a" * limit).status, 200)
        result = self.stop()
        self.assertMetrics(result, attempts=1)
        self.assertIn(f"{len(requests)} requests could not be read", result["notes"][0])

    def test_clients_may_vanish_at_any_point(self):
        self.start(api(True, latency="1ms"))
        request = POST + b"Content-Length: 2\r\n\r\nhi"
        for length in range(len(request)):
            link = self.connect(request[:length])
            link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", length % 2, 0))
            link.close()
        self.assertEqual(self.send("POST").status, 200)
        self.assertMetrics(self.stop(), attempts=1)

    def test_the_server_stops_at_its_limit_of_requests(self):
        self.start(api(script=[{"status": 204}]))
        link = self.connect()
        with link.makefile("rb") as stream:
            for _ in range(100):
                link.sendall(GET * 1000)
                stream.read(1000 * len(b"HTTP/1.1 204 No Content\r\n\r\n"))
        link.sendall(GET)
        self.assertMetrics(self.finish(code=3), attempts=100_000)

    def allow_many_files(self):
        hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, hard))

    def test_idle_connections_give_way_at_the_limit(self):
        self.allow_many_files()
        self.start(api())
        first = self.connect()
        for _ in range(999):
            self.connect()
        self.assertEqual(self.send().status, 200)
        self.assertEqual(first.recv(1), b"")
        self.assertMetrics(self.stop(), attempts=1)

    def test_a_request_lost_at_the_limit_spoils_the_session(self):
        self.allow_many_files()
        self.start(api(script=[{"fault": "hang"}]))
        for _ in range(1001):
            self.connect(GET)
        result = self.stop(code=3)
        self.assertMetrics(result, attempts=1000)
        self.assertIn("1 connection went unheard", result["problems"][0]["message"])


if __name__ == "__main__":
    unittest.main()
