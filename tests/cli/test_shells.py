"""The man page, and completion in real shells, against the help."""

import os
import pty
import re
import select
import subprocess

from program import BUILD, PATIENCE, ROOT, ProgramTest, main

COMMANDS = re.findall(r"^COMMAND\((\w+)\)", (ROOT / "cli/commands.def").read_text(), re.M)

# What is typed before a tab, and the line after it.
COMPLETIONS = {
    "anyn comp": "anyn compare",
    "anyn --ver": "anyn --version",
    "anyn stats --skip": "anyn stats --skip-lines",
    "anyn stats --dtype bf": "anyn stats --dtype bf16",
    "anyn stats --endian=l": "anyn stats --endian=little",
    "anyn compare --tol ": "anyn compare --tol auto",
    "anyn plan 5 --device c": "anyn plan 5 --device cpu",
    "anyn primes l": "anyn primes list",
    "anyn stats --json wei": "anyn stats --json weights.npy",
    "anyn primes test --file w": "anyn primes test --file weights.npy",
}


class Shells(ProgramTest):
    def offers(self, *words):
        return {line.split(":")[0] for line in self.output("--complete", *words).splitlines()}

    def test_the_offers_are_those_of_the_help(self):
        self.assertEqual(self.offers("", "anyn", ""), set(COMMANDS))
        for command in COMMANDS:
            options = re.findall(r"^  (--\S+)", self.output(command, "--help"), re.M)
            self.assertEqual(self.offers(command, command, "-"), set(options))
        self.assertEqual(self.offers("primes", "primes", ""), {"count", "list", "nth", "test"})
        self.assertEqual(self.offers("bench", "--device", ""), {"auto", "cpu", "gpu"})
        self.assertEqual(len(self.offers("stats", "--dtype", "")), 15)
        for words in [("stats", "stats", ""), ("stats", "--array", ""), ("nothing", "x", "-")]:
            self.assertEqual(self.offers(*words), set())

    def test_the_man_page_has_all_of_the_help(self):
        groff = ["groff", "-man", "-Tutf8", "-ww", "-P-cbou"]
        page = subprocess.run(groff, input=self.output("--manual"), capture_output=True, text=True)
        self.assertEqual(page.stderr, "")
        text = " ".join(page.stdout.split())
        for command in COMMANDS:
            for line in self.output(command, "--help").splitlines():
                words = re.sub("^(Usage|Options|Examples):", "", line).split()
                self.assertTrue(" ".join(words) in text, line)

    def check_completion(self, shell, setup):
        """Each line is completed, and then given to a command that writes it down."""
        self.file(b"", "weights.npy")
        keys = "".join(f"{typed}\t\x01note \n" for typed in COMPLETIONS)
        script = f'note() {{ echo "$*" >> lines; }}; {setup}\n{keys}exit\n'
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        path = f"{BUILD}:{os.environ['PATH']}"
        process = subprocess.Popen(
            shell,
            cwd=self.folder,
            env={"PATH": path, "HOME": self.folder, "TERM": "dumb"},
            start_new_session=True,
            **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
        )
        self.addCleanup(process.kill)
        os.write(ours, script.encode())
        for _ in range(PATIENCE * 20):
            if process.poll() is not None:
                break
            if select.select([ours], [], [], 0.05)[0]:
                os.read(ours, 1 << 16)
        lines = (self.folder / "lines").read_text().splitlines()
        self.assertEqual(lines, list(COMPLETIONS.values()))

    def test_bash(self):
        self.check_completion(["bash", "--norc"], f". '{ROOT}/packaging/completion.bash'")

    def test_zsh(self):
        self.file((ROOT / "packaging/completion.zsh").read_bytes(), "_anyn")
        setup = "bindkey -e; fpath+=(~); autoload compinit; compinit -u -D"
        self.check_completion(["zsh", "-f"], setup)


if __name__ == "__main__":
    main()
