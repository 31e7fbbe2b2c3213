"""What the tests of `import` share."""

import json

from support import CommandTest


def attempt(status, number=1, error=None, workflow="w", **more):
    return {"workflow_id": workflow, "dependency": "api", "attempt": number,
            "status_code": status, "latency_ms": 10, "error_type": error, **more}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


class ImportTest(CommandTest):
    def imported(self, name, *words):
        done = self.retrysim("import", name, *words)
        return json.loads(done.stdout), done.stderr

    def refusal(self, *words):
        return self.retrysim(*words, code=2).stderr

    def against(self, reference, *script, repeat=1):
        """The log of calls to a server with this script."""
        self.write("s.json", {"dependencies": {"api": {"script": list(script)}},
                              "calls": [{"to": "api", "repeat": repeat}]})
        return self.log("run", "s.json", "-p", reference, "--pin-jitter", "1")

    def attempts(self, reference, outcome):
        return sum(line["type"] == "attempt" for line in self.against(reference, outcome))

    def waits(self, reference):
        shown = json.loads(self.retrysim("show", reference, "--format", "json").stdout)
        return shown["layers"][0]["waits_ms"]
