"""Running programs under Open MPI's mpirun, on this machine alone."""

import os
import re
import subprocess

from program import ANYN, BUILD, DEVICE, PATIENCE, ProgramTest

ANYN_MPI = BUILD / "anyn-mpi"
RANK_COUNTS = [1, 2, 3, 7]
MPIRUN = ["mpirun", "--quiet", "--oversubscribe", "--allow-run-as-root", "--bind-to", "none"]

os.environ |= {
    "ANYN_THREADS": "2",
    # Shared memory and the loopback, without a search for networks.
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",  # which containers forbid
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",  # or a status other than 0 costs a second
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "ASAN_OPTIONS": "detect_leaks=0",  # Open MPI frees little, from code that it has unloaded
}


class RanksTest(ProgramTest):
    def finish(self, command, feed=b"", **environment):
        """The status, the output and the messages."""
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=os.environ | environment,
            input=feed,
            capture_output=True,
            timeout=PATIENCE,
            check=False,
        )
        # mpirun's own event loop sometimes says this as it ends ranks whose status is not 0.
        message = re.sub(r"(?m)^\[warn\] Epoll .*\n", "", done.stderr.decode())
        return done.returncode, done.stdout.decode(), message

    def on_ranks(self, ranks, *command, **options):
        return self.finish([*MPIRUN, "-n", str(ranks), *command], **options)

    def in_shells(self, ranks, words, before="", after="", **options):
        """Runs anyn-mpi between shell commands, which have the rank's number in $rank."""
        script = f'rank=$OMPI_COMM_WORLD_RANK\n{before}\n"$0" {words}\n{after}'
        return self.on_ranks(ranks, "sh", "-c", script, ANYN_MPI, **options)

    def assert_as_anyn(self, words, ranks=(3,), status=0, feed=b""):
        """Returns the output."""
        args = [*words.split(), "--device", DEVICE]
        want = self.finish([ANYN, *args], feed)
        self.assertEqual(want[0], status, want)
        for count in ranks:
            with self.subTest(words=words, ranks=count):
                self.assertEqual(self.on_ranks(count, ANYN_MPI, *args, feed=feed), want)
        return want[1]
