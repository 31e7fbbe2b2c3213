"""What `cmake --install` puts in place."""

import os
import unittest

from support import BINARY, ROOT, CommandTest


class Install(CommandTest):
    def setUp(self):
        super().setUp()
        self.shell(f"cmake --install '{os.path.dirname(BINARY)}' --prefix prefix")

    def test_the_program_works_from_any_folder(self):
        self.assertIn("committed twice",
                      self.shell("prefix/bin/retrysim compare dropped-charge").stdout)
        for path in ["man/man1/retrysim.1", "bash-completion/completions/retrysim",
                     "zsh/vendor-completions/_retrysim", "doc/retrysim/docs/tutorial.md"]:
            self.assertIn("retrysim", self.read("prefix/share/" + path))

    def test_another_project_finds_the_library_and_plugs_in_a_policy(self):
        self.shell(f"cmake -S '{ROOT}/tests/package/consumer' -B out "
                   '-DCMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build out')
        # Attempts at 0, 1, 2 and 4 s; the outage ends at 3 s, and service takes 50 ms.
        self.assertEqual(self.shell("out/consumer").stdout, "4 attempts in 4050 ms\n")


if __name__ == "__main__":
    unittest.main()
