"""Runs the code blocks of every page, as docs/internals/testing.md describes."""

import doctest
import os
import re
import shlex
import shutil
import subprocess

from files import write_files
from pages import PAGES, blocks_of
from program import AS_IF_INSTALLED, BUILD, DEVICE, PATIENCE, ROOT, main
from ranks import ANYN_MPI
from serving import ServerTest

SHOWN_ADDRESS = "127.0.0.1:8470"

os.environ |= AS_IF_INSTALLED | {
    "PATH": f"{BUILD}:{os.environ['PATH']}",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}
if DEVICE == "cpu":
    os.environ["CUDA_VISIBLE_DEVICES"] = ""  # the reports that are shown say "on cpu"


def can_run(block):
    return {"": True, "gpu": DEVICE == "gpu", "mpi": ANYN_MPI.exists(), "manual": False}[
        block.needs
    ]


class Examples(ServerTest):
    def setUp(self):
        super().setUp()
        self.start_afresh()

    def start_afresh(self):
        """A page's blocks share the shell's variables, Python's names and a server."""
        self.variables, self.names, self.address = [], {}, None

    def shell(self, line):
        """Its output. An answer of no is no error, so long as it comes with no message."""
        if re.fullmatch(r"\w+=\S*", line):
            self.variables.append(line)
            return ""
        words = shlex.split(line, comments=True)
        if words[:2] == ["anyn", "serve"]:
            server = self.serve(*words[2:])
            self.address = f"127.0.0.1:{server.port}"
            return server.greeting.replace(self.address, SHOWN_ADDRESS)
        script = "\n".join([*self.variables, line])
        if SHOWN_ADDRESS in script:
            self.assertTrue(self.address, "the page must start a server first")
            script = script.replace(SHOWN_ADDRESS, self.address)
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=self.folder,
            env=os.environ | {"CURL_HOME": str(self.folder)},
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )
        self.assertIn(done.returncode, (0, 1) if words[0] == "anyn" else (0,), (line, done.stderr))
        if words[0] != "mpirun":  # which has warnings of its own on some machines
            self.assertEqual(done.stderr, "", line)
        return done.stdout

    def run_sh(self, block):
        for line in block.code.splitlines():
            self.shell(line)

    def run_console(self, block):
        before, *steps = re.split(r"^\$ ", block.code, flags=re.MULTILINE)
        self.assertEqual(before, "")
        for step in steps:
            line, shown = step.split("\n", 1)
            got = self.shell(line)
            if not doctest.OutputChecker().check_output(shown, got, doctest.ELLIPSIS):
                self.assertEqual(got, shown, line)

    def run_pycon(self, block):
        test = doctest.DocTestParser().get_doctest(block.code, self.names, "", None, block.line)
        runner, report = doctest.DocTestRunner(False, False, doctest.ELLIPSIS), []
        failed, tried = runner.run(test, out=report.append, clear_globs=False)
        self.assertTrue(tried and not failed, "".join(report))
        self.names = test.globs

    def run_c(self, block):
        code = block.code if "int main" in block.code else f"int main(void) {{\n{block.code}}}\n"
        if "#include" not in code:
            code = "#include <anyn.h>\n#include <assert.h>\n#include <math.h>\n" + code
        self.file(code.encode(), "app.c")
        mpi = block.needs == "mpi"
        self.shell(f"{'mpicc' if mpi else 'cc'} -Wall -Werror app.c {'-lanyn_mpi' * mpi} -lanyn")
        if can_run(block):
            self.shell("mpirun -n 2 ./a.out" if mpi else "./a.out")

    def run_page(self, page):
        self.start_afresh()
        for block in blocks_of(page):
            only_compiled = (block.language, block.needs) == ("c", "gpu")
            wanted = block.needs == "gpu" if DEVICE == "gpu" else can_run(block) or only_compiled
            if wanted and block.language not in ("cuda", "text"):
                with self.subTest(f"{page.relative_to(ROOT)}:{block.line}"):
                    getattr(self, f"run_{block.language}")(block)

    def test_every_page(self):
        write_files(self.folder)
        self.file(b'silent\nshow-error\nfail\nnoproxy = "*"\n', ".curlrc")
        for page in PAGES:
            self.run_page(page)

    def test_the_kernels(self):
        if not shutil.which("nvcc"):
            self.skipTest("there is no nvcc")
        blocks = [block for page in PAGES for block in blocks_of(page) if block.language == "cuda"]
        self.file("".join(block.code for block in blocks).encode(), "page.cuh")
        source = shlex.join([f"-I{ROOT}", str(ROOT / "tests/docs/launch.cu")])
        nvcc = f"nvcc -Wno-deprecated-gpu-targets -I. {source}"
        if DEVICE == "cpu":
            self.shell(f"{nvcc} -ptx")
        else:
            self.shell(f"{nvcc} -arch=native -lanyn")
            self.assertRegex(self.shell("./a.out"), r"^\d+ blocks of \d+\n$")


if __name__ == "__main__":
    main()
