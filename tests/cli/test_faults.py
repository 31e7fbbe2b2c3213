"""Awkward files, limits, and things that go wrong around the program."""

import json
import os
import pty
import resource
import signal
import subprocess
import time
import unittest

from support import BINARY, ROOT, CommandTest, measures_memory


def limit(which, size):
    return lambda: resource.setrlimit(which, (size, size))


class Files(CommandTest):
    def test_files_as_people_save_them(self):
        clean = (ROOT / "scenarios/dropped-charge.json").read_text()
        expected = self.results("compare", "dropped-charge")
        for text in ["\ufeff" + clean, clean.replace("\n", "\r\n"), clean.replace("\n", "\r"),
                     "/* é */" + clean + "// end", clean.replace("80ms", " 0.08 s")]:
            name = self.write("dossier é/名前/dropped-charge.json", text)
            self.assertEqual(self.results("compare", name), expected)
        self.write("wide.json", clean.encode("utf-16"))
        self.assertIn("save it as UTF-8", self.retrysim("compare", "wide.json", code=2).stderr)
        self.assertIn("committed twice", self.retrysim("compare", "-", input=clean).stdout)

    def test_paths_are_relative_to_their_file_and_circles_are_refused(self):
        self.write("a/one.json", {"extends": "b/two.json"})
        self.write("a/b/two.json", {"max_attempts": 2, "wraps": "../three.json"})
        self.write("a/three.json", {"max_attempts": 5})
        (result,) = self.results("run", "dead-service", "-p", "a/one.json")
        self.assertEqual(result["metrics"]["attempts"], 10)
        self.write("a/three.json", {"extends": "one.json"})
        self.assertIn("go in a circle", self.retrysim("show", "a/one.json", code=2).stderr)

    def test_mistakes_in_several_files_are_reported_together(self):
        self.write("f/a.json", {"timeout": 3})
        self.write("f/b.json", {"dependencies": {"x": {}}, "calls": [{"to": "y"}]})
        self.assertRegex(self.retrysim("validate", "f", code=2).stderr,
                         r"f/a.json:2:14: .*\nf/b.json:7:13: ")


class Outputs(CommandTest):
    def assert_untouched(self):
        self.assertEqual({p.name: p.read_text() for p in self.folder.glob("*")}, {"out": "old"})
        self.assertEqual(os.listdir(self.folder), ["out"])

    def test_a_failed_write_exits_3_and_keeps_the_old_file(self):
        self.write("out", "old")
        for flag in ("-o", "--log"):
            self.retrysim("compare", "dropped-charge", flag, "out", code=3,
                          preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
            self.retrysim("compare", "dropped-charge", flag, "/dev/full", code=3)
            self.retrysim("compare", "dropped-charge", flag, "missing/out", code=3)
        self.retrysim("compare", "nothing", "-o", "out", code=2)
        self.assert_untouched()

    def test_a_closed_pipe_exits_3(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.retrysim("list", stdout=writer, code=3)
        os.close(writer)

    def test_a_baseline_survives_a_full_disk_and_a_kill(self):
        words = ["test", "retry-storm", "--baseline", "b.json", "--update"]
        self.retrysim(*words, "--runs", 5, "-p", "no-retry")
        recorded = self.read("b.json")
        self.retrysim(*words, "--runs", 5, code=3, preexec_fn=limit(resource.RLIMIT_FSIZE, 100))
        self.assertEqual(self.interrupt([*words, "--runs", "999999"], signal.SIGKILL), -9)
        self.assertEqual(self.read("b.json"), recorded)

    def interrupt(self, words, signal_number):
        with subprocess.Popen([BINARY, *words], cwd=self.folder, preexec_fn=lambda: signal.signal(
                signal.SIGINT, signal.SIG_DFL)) as process:
            while process.poll() is None and not list(self.folder.glob(".retrysim-*")):
                time.sleep(0.01)
            time.sleep(0.1)
            process.send_signal(signal_number)
        return process.returncode

    def test_ctrl_c_leaves_no_half_written_file(self):
        self.write("out", "old")
        words = ["compare", "retry-storm", "--runs", "999999", "-o", "out", "--log", "log"]
        self.assertEqual(self.interrupt(words, signal.SIGINT), -signal.SIGINT)
        self.assert_untouched()

    def test_long_work_shows_progress_on_a_terminal(self):
        reader, writer = pty.openpty()
        with subprocess.Popen([BINARY, "compare", "retry-storm", "--runs", "999999"],
                              stderr=writer) as process:
            shown = os.read(reader, 100)
            process.kill()
        self.assertRegex(shown, rb"\[[# ]+\] +\d+%")
        os.close(reader)
        os.close(writer)

    def test_an_input_is_never_overwritten(self):
        self.write("p.json", {"timeout": "1s"})
        self.retrysim("compare", "dead-service", "-p", "p.json", "-o", "./p.json", code=2)
        self.retrysim("compare", "dead-service", "-o", "x", "--log", "x", code=2)
        self.assertEqual(json.loads(self.read("p.json")), {"timeout": "1s"})

    def test_a_link_and_a_files_mode_are_kept(self):
        self.write("real", "old")
        (self.folder / "real").chmod(0o600)
        (self.folder / "link").symlink_to("real")
        self.retrysim("list", "-o", "link")
        self.assertIn("recommended", self.read("real"))
        self.assertEqual((self.folder / "real").stat().st_mode & 0o777, 0o600)


@measures_memory
class LimitsUnderOneGigabyte(CommandTest):
    def refusal(self, scenario, code):
        self.write("s.json", scenario)
        return self.retrysim("compare", "s.json", "-p", "p.json", code=code,
                             preexec_fn=limit(resource.RLIMIT_AS, 1 << 30)).stderr

    def setUp(self):
        super().setUp()
        self.write("p.json", {})

    def test_files_past_a_limit_are_refused(self):
        for text, message in [(" " * (9 << 20), "limit of 8 MB"), ("[" * 10 ** 6, "64 deep"),
                              ("[" + "0," * (3 << 20) + "0]", "at most 1000000 values"),
                              ({"dependencies": {str(n): {} for n in range(50000)},
                                "calls": [{"to": "x"}] * 50000}, "1 to 1000 dependencies")]:
            self.assertIn(message, self.refusal(text, 2))

    def test_a_queue_that_grows_without_bound_exits_3_with_the_cause(self):
        scenario = {"dependencies": {"api": {"latency": "1s", "capacity": {"workers": 1}}},
                    "calls": [{"to": "api", "write": True}],
                    "load": {"rate": "100000/s", "for": "1d"}}
        self.assertIn("work arrives faster than it ends", self.refusal(scenario, 3))


if __name__ == "__main__":
    unittest.main()
