"""Runs the real binary, named by $RETRYSIM, in a folder of its own for each test."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BINARY = os.path.abspath(os.environ.get("RETRYSIM", ROOT / "build/test/retrysim"))
ENVIRONMENT = {
    **{k: v for k, v in os.environ.items() if k not in ("GITHUB_ACTIONS", "NO_COLOR")},
    "PATH": os.path.dirname(BINARY) + os.pathsep + os.environ["PATH"],
}
measures_memory = unittest.skipIf("-fsanitize" in os.environ.get("CXXFLAGS", ""),
                                  "sanitizers hold on to memory, and reserve terabytes")


class CommandTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def write(self, name, content):
        """Bytes and text are written as they are, and anything else as JSON."""
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content, indent=2)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def retrysim(self, *words, code=0, env=None, **options):
        """Fails the test unless the exit code is `code`."""
        return self.execute([BINARY, *map(str, words)], code, env, **options)

    def shell(self, command, code=0):
        return self.execute(["bash", "-euo", "pipefail", "-c", command], code, None)

    def execute(self, words, code, env, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        done = subprocess.run(words, cwd=self.folder, env={**ENVIRONMENT, **(env or {})},
                              encoding="utf-8", timeout=200, check=False, **options)
        self.assertEqual(done.returncode, code, f"{words}\n{done.stdout}\n{done.stderr}")
        return done

    def results(self, *words, code=0):
        return json.loads(self.retrysim(*words, "--format", "json", code=code).stdout)["results"]

    def log(self, *words):
        return [json.loads(line) for line in self.retrysim(*words, "--log", "-").stdout.split("\n")
                if line]
