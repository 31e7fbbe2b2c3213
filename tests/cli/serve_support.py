"""Starts `retrysim serve` on a free loopback port, and talks to it."""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys
import textwrap

from support import BINARY, ENVIRONMENT, CommandTest

PATIENCE_S = 60
OK = {"status": 200}

# What a command under test can use. A timeout is only for requests that are never answered.
CLIENT = """
import http.client, os, sys, time
def send(method="GET", path="/", body=None, timeout=60, **headers):
    link = http.client.HTTPConnection(os.environ["RETRYSIM_URL"][7:], timeout=timeout)
    try:
        link.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        return link.getresponse().status
    except OSError:
        return None
    finally:
        link.close()
"""


def api(write=False, expect=None, calls=1, **dependency):
    return {"dependencies": {"api": dependency},
            "calls": [{"to": "api", "write": write, "repeat": calls}],
            **({"expect": expect} if expect else {})}


def python(code):
    return ["--", sys.executable, "-c", CLIENT + textwrap.dedent(code)]


class ServeTest(CommandTest):
    def reference(self, scenario):
        return scenario if isinstance(scenario, str) else self.write("scenario.json", scenario)

    def session(self, scenario, client, *flags, code=0):
        """The JSON result of serving `scenario` to some lines of Python."""
        done = self.retrysim("serve", self.reference(scenario), "--format", "json", *flags,
                             *python(client), code=code)
        return json.loads(done.stdout)["results"][0]

    def start(self, scenario, *words):
        self.server = subprocess.Popen(
            [BINARY, "serve", self.reference(scenario), "--format", "json", *map(str, words)],
            cwd=self.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            text=True)
        self.addCleanup(self.server.__exit__, None, None, None)
        self.addCleanup(self.server.kill)
        self.port = int(re.search(r"http://127\.0\.0\.1:(\d+)$", self.server.stderr.readline())[1])

    def stop(self, code=0, by=signal.SIGINT):
        self.server.send_signal(by)
        return self.finish(code)

    def finish(self, code):
        output, errors = self.server.communicate(timeout=PATIENCE_S)
        self.assertEqual(self.server.returncode, code, output + errors)
        return json.loads(output)["results"][0]

    def connect(self, data=b""):
        link = socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE_S)
        self.addCleanup(link.close)
        link.sendall(data)
        return link

    def exchange(self, data):
        """All that the server sends before it closes the connection."""
        with self.connect(data) as link, link.makefile("rb") as stream:
            return stream.read()

    def send(self, method="GET", path="/", body=None, **headers):
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_S)
        self.addCleanup(link.close)
        link.request(method, path, body, {k.replace("_", "-"): v for k, v in headers.items()})
        response = link.getresponse()
        response.body = response.read()
        return response

    def assertMetrics(self, result, **expected):
        self.assertEqual({name: result["metrics"][name] for name in expected}, expected)
