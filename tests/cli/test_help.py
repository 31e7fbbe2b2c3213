"""Help, the man page and completions."""

import re
import unittest

from support import CommandTest


class Help(CommandTest):
    def commands(self):
        listing = self.retrysim("--help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return re.findall(r"^  (\w+)", listing, re.MULTILINE)

    def test_every_command_has_help_with_an_example(self):
        self.assertLessEqual({"run", "compare", "test", "init", "show"}, set(self.commands()))
        for command in self.commands():
            text = self.retrysim(command, "--help").stdout
            self.assertRegex(text, rf"Examples?:\n  retrysim {command}")
            self.assertIn(f"retrysim {command}", self.retrysim("help", "--format", "man").stdout)

    def test_bad_usage_names_the_cause(self):
        for words, message in [
            (["comapre"], 'did you mean "compare"?'),
            (["compare"], "SCENARIO is missing"),
            (["compare", "droped-charge"], 'did you mean "dropped-charge"?'),
            (["compare", "dropped-charge", "-p", "recomended"], 'did you mean "recommended"?'),
            (["compare", "dropped-charge", "--seeds", "2"], 'did you mean "--seed"?'),
            (["compare", "dropped-charge", "--seed=-1"], "--seed must be a whole number"),
            (["compare", "dropped-charge", "--runs", "0"], "--runs must be a whole number"),
            (["compare", "dropped-charge", "--pin-jitter", "nan"], "from 0 to 1"),
            (["compare", "dropped-charge", "--format", "jsno"], 'did you mean "json"?'),
            (["compare", "recommended"], "is a policy, not a scenario"),
            (["run", "dropped-charge", "slow-write"], "one word too many"),
        ]:
            done = self.retrysim(*words, code=2)
            self.assertIn(message, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_bash_completes_commands_flags_and_built_ins(self):
        self.retrysim("help", "--format", "bash", "-o", "complete.bash")
        for line, expected in [("comp", "compare"), ("run dropped-ch", "dropped-charge"),
                               ("run x -p recom", "recommended"), ("test --ju", "--junit")]:
            done = self.shell(f"source complete.bash; COMP_WORDS=(retrysim {line}); "
                              f"COMP_CWORD={len(line.split())}; _retrysim; echo ${{COMPREPLY[@]}}")
            self.assertEqual(done.stdout.strip(), expected)


if __name__ == "__main__":
    unittest.main()
