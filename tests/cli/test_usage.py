"""Help, options and exit statuses."""

import re
import shlex
from pathlib import Path

from arrays import npy
from program import ROOT, ProgramTest, main


class Usage(ProgramTest):
    def test_version(self):
        (version,) = re.findall('ANYN_VERSION "(.*)"', (ROOT / "include/anyn.h").read_text())
        self.assertEqual(self.output("--version"), f"anyn {version}\n")

    def test_every_command_has_help_with_examples_that_parse(self):
        general = self.output("--help")
        commands = re.findall(r"^COMMAND\((\w+)\)", (ROOT / "cli/commands.def").read_text(), re.M)
        self.assertIn("stats", commands)
        for command in commands:
            self.assertRegex(general, rf"(?s)Commands:.*\n  {command} .*Examples:.* anyn {command}")
            own = self.output(command, "-h")
            self.assertRegex(own, rf"(?s)\AUsage: anyn {command} .*--device.*--json")
            examples = re.findall(r"\banyn (.*)", own.split("Examples:")[1])
            self.assertTrue(examples)
            for example in examples:
                self.assertEqual(self.output(*shlex.split(example), "--help"), own)

    def test_mistakes(self):
        for line, phrase in [
            ("", "give a command"),
            ("stat", "'stat' is not a command"),
            ("--json stats", "the command comes first"),
            ("stats", "needs FILE...; see `anyn stats --help`"),
            ("devices all", "unexpected argument 'all'"),
            ("devices --dtype f32", "unknown option '--dtype'"),
            ("stats a -xy", "unknown option '-x'"),
            ("stats a --\x1b", r"unknown option '--\x1b'"),
            ("stats a --dtype", "--dtype needs a value"),
            ("stats a --json=yes", "--json takes no value"),
            ("stats a --dtype float", "--dtype: 'float' is not one of bool, u8, u16"),
            ("stats a --endian middle", "--endian: 'middle'"),
            ("stats a --header 1", "--header: '1' is neither yes nor no"),
            ("stats a --decimal ,", "--decimal: ',' is neither point nor comma"),
            ("stats a --skip-lines 0", "--skip-lines: '0'"),
            ("stats a --skip-lines 1,3-2", "--skip-lines: '1,3-2'"),
            ("stats a --skip-lines 1" + ",1" * 64, "limit is 64"),
            ("stats a" + " --array x" * 65, "limit is 64"),
            ("stats a --device gpu:", "--device: 'gpu:'"),
            ("stats a --device gpu:-1", "--device: 'gpu:-1'"),
            ("stats a --device gpu:2^32", "--device: 'gpu:2^32'"),
            ("stats a --offset 1.5", "--offset: '1.5'"),
            ("stats a --offset 2^63", "--offset: '2^63' is out of the range"),
            ("stats a --shape 7,11", "a shape is written 7x11"),
            ("stats a --shape 7x", "--shape: '' is not a number"),
            ("stats a --shape 1" + "x1" * 64, "64 axes"),
            ("stats - -", "only once"),
            ("compare - -", "only once"),
            ("compare a", "compare needs A B"),
            ("compare a b c", "unexpected argument 'c'"),
            ("compare a b --rtol -1", "--rtol: '-1' is not a tolerance"),
            ("compare a b --rtol nan", "--rtol: 'nan'"),
            ("compare a b --atol inf", "--atol: 'inf'"),
            ("compare a b --atol 0,001", "--atol: '0,001'"),
            ("compare a b --atol 1e-999", "--atol: '1e-999'"),
            ("compare a b --atol=", "--atol: ''"),
            ("compare a b --ulps 0.5", "--ulps: '0.5'"),
            ("compare a b --tol 1e-3", "give a number to --rtol or --atol"),
            ("compare a b --tol auto --rtol 0", "give it or them"),
            ("compare a b --bitwise --ulps 1", "--bitwise allows no difference"),
        ]:
            with self.subTest(line):
                self.assert_fails(self.start(*line.split()), phrase)

    def test_a_file_named_like_an_option(self):
        self.assertIn("--json   f32", self.output("stats", "--", self.file(npy([1]), "--json")))

    def test_output_that_cannot_be_written(self):
        name = self.file(npy([1]))
        with Path("/dev/full").open("wb") as full:
            for args in ["--help"], ["stats", name], ["stats", "--json", *[name] * 100]:
                self.assert_fails(self.start(*args, stdout=full), "standard output", "No space")


if __name__ == "__main__":
    main()
