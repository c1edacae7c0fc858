"""Each limit refuses clearly, and the server goes on."""

import contextlib
import os
import re
import select
import signal
import socket
import unittest
import zipfile
from pathlib import Path

import images
from arrays import npy
from containers import npz, safetensors
from program import BUILD, PATIENCE, SANITIZERS, main
from serving import ENDLESS, ServerTest, answer_on, black_png, wait_until

FAILING_DRIVER = BUILD / "tests/failing-driver"


def has_ended(sock, seconds):
    with contextlib.suppress(ConnectionError):
        return bool(select.select([sock], [], [], seconds)[0]) and not sock.recv(1 << 20)
    return True


class Sizes(ServerTest):
    def test_an_upload_past_the_limit_is_refused_before_it_is_sent(self):
        server = self.serve("--max-upload", "1000")
        self.assertEqual(server.ask("/api/stats?dtype=u8", bytes(1000)).status, 200)
        for headers in [{}, {"Expect": "100-continue"}]:
            with server.begin(
                "/api/stats", headers | {"Content-Length": 1001}, b"", "POST"
            ) as sock:
                self.assert_refusal(answer_on(sock), 413, "upload_limit", "1000 bytes")

    def test_a_client_that_sends_it_all_anyway_hears_why(self):
        server = self.serve("--max-upload", "1000")
        self.assert_refusal(server.ask("/api/stats", bytes(2 * 10**7)), 413, "upload_limit")

    def test_an_upload_of_no_stated_length_is_cut_off(self):
        server = self.serve("--max-upload", "1000")
        chunks = (b"200\r\n" + bytes(512) + b"\r\n") * 2
        with server.begin("/api/stats", {"Transfer-Encoding": "chunked"}, chunks, "POST") as sock:
            self.assert_refusal(answer_on(sock), 413, "upload_limit")
            wait_until(lambda: not server.open_files())

    def test_the_number_of_files(self):
        server = self.serve()
        self.assertEqual(server.upload("/api/stats", *[("file", "x", npy([1]))] * 64).status, 200)
        answer = server.upload("/api/stats", *[("file", "x", npy([1]))] * 65)
        self.assert_refusal(answer, 413, "upload_limit", "64 files")

    def test_what_decodes_to_too_much(self):
        server = self.serve("--max-decoded", "100,000")
        archive = npz({"x.npy": npy([0] * 60000, "u8")}, zipfile.ZIP_DEFLATED)
        self.assertEqual(server.ask("/api/stats", archive).status, 200)
        bombs = [
            npz({"x.npy": npy([0] * 10**6, "u8")}, zipfile.ZIP_DEFLATED),
            images.png(400, [[0] * 400] * 400, colour=0),
            b"0\n" * 20000,
            black_png(30000),
        ]
        for bomb in bombs:
            self.assert_refusal(server.ask("/api/stats", bomb), 422, "decoded_limit", "100000")
        together = server.upload("/api/compare", ("a", "a", archive), ("b", "b", archive))
        self.assert_refusal(together, 422, "decoded_limit")
        plain = npy([0] * 10**6, "u8")
        self.assertEqual(server.ask("/api/stats", plain).status, 200)
        held = server.upload("/api/find", ("sample", "a", npy([0], "u8")), ("image", "b", plain))
        self.assert_refusal(held, 422, "decoded_limit")

    def test_a_small_file_cannot_ask_for_a_huge_report(self):
        server = self.serve()
        empty_lines = npy([], "u8", [2**40, 0])
        self.assert_refusal(server.ask("/api/stats?axis=1", empty_lines), 422, "decoded_limit")
        many = safetensors({str(i): ("u8", [i % 2, 3]) for i in range(2000)})
        self.assert_refusal(server.ask("/api/stats?bins=65536", many), 422, "decoded_limit")
        self.assertEqual(server.ask("/api/stats?bins=65536&array=7", many).status, 200)

    def test_an_answer_that_is_too_long(self):
        server = self.serve("--max-reply", "500,000")
        self.assertEqual(len(server.ask("/api/primes/list?hi=5e5").json["primes"]), 41538)
        for hi in ["6e5", "2^64-1"]:
            self.assert_refusal(server.ask(f"/api/primes/list?hi={hi}"), 422, "reply_limit")

    def test_the_disk_that_all_requests_share(self):
        server = self.serve("--max-disk", "300,000")
        with server.begin("/api/stats", {"Content-Length": 290000}, bytes(280000), "POST"):
            wait_until(lambda: server.stored_bytes() == 2**18)
            self.assert_refusal(server.ask("/api/stats", bytes(50000)), 503, "no_room", "300000")
            self.assert_refusal(server.ask("/api/primes/list?hi=1e6"), 503, "no_room")
        wait_until(lambda: server.ask("/api/stats?dtype=u8", bytes(300000)).status == 200)

    @unittest.skipIf(SANITIZERS, "a sanitizer has memory of its own")
    def test_an_upload_is_not_held_in_memory(self):
        server = self.serve()
        body = (b"\1" * 10**6 for _ in range(200))
        self.assertEqual(
            server.ask("/api/stats?dtype=u8", body).json["arrays"][0]["sum"], 2 * 10**8
        )
        self.assertLess(server.status("VmHWM"), 30000)


class Clients(ServerTest):
    def test_a_connection_past_the_limit_is_told(self):
        server = self.serve("--max-connections", "2")
        with server.connect(), server.connect():
            answer = server.ask("/healthz")
            self.assert_refusal(answer, 503, "busy", "2 connections")
            self.assertEqual(answer.headers["Retry-After"], "1")
        wait_until(lambda: server.ask("/healthz").status == 200)

    def test_idle_and_slow_clients_are_dropped(self):
        server = self.serve("--max-idle", "1")
        idle, in_headers = server.connect(), server.connect()
        in_headers.sendall(b"GET / HTTP/1.1\r\nX-Slow: ")
        in_body = server.begin("/api/stats", {"Content-Length": 10**6}, b"", "POST")
        not_reading = self.closing(server.begin("/api/primes/list?hi=3e7"))
        dripping = [self.closing(in_headers), self.closing(in_body)]
        for _ in range(PATIENCE):
            for sock in dripping:
                with contextlib.suppress(ConnectionError):
                    sock.send(b"x")
            dripping = [sock for sock in dripping if not has_ended(sock, 0.1)]
        self.assertEqual(dripping, [])
        self.assertTrue(has_ended(self.closing(idle), PATIENCE))
        self.assertTrue(not_reading.recv(1))
        wait_until(lambda: not server.open_files())


class Jobs(ServerTest):
    def start_endless(self, server, tag="endless"):
        sock = self.closing(server.begin(ENDLESS, {"Anyn-Job": tag}))
        wait_until(lambda: server.ask(f"/api/jobs/{tag}").status == 200)
        return sock

    def test_a_job_shows_progress_and_stops_when_its_client_leaves(self):
        server = self.serve()
        sock = self.start_endless(server)
        wait_until(lambda: server.ask("/api/jobs/endless").json["done"] > 0)
        self.assertEqual(server.jobs(), {"running": 1, "queued": 0})
        sock.close()
        wait_until(lambda: server.jobs() == {"running": 0, "queued": 0})
        self.assert_refusal(server.ask("/api/jobs/endless"), 404, "not_found")

    def test_a_job_is_stopped_at_the_time_limit_and_its_client_is_not_idle(self):
        server = self.serve("--max-time", "2", "--max-idle", "1")
        self.assert_refusal(server.ask(ENDLESS), 422, "time_limit", "2 s")

    def test_a_job_is_stopped_while_it_writes_its_report(self):
        server = self.serve()
        lines = npy([], "u8", [4 * 10**6, 0])  # nothing to measure, and 300 MB to say so
        for kind in ["json", "text"]:
            path = f"/api/stats?axis=1&format={kind}"
            with server.begin(path, {"Content-Length": len(lines)}, lines, "POST") as sock:
                wait_until(lambda: (server.stored_bytes() or 0) > len(lines))
                sock.shutdown(socket.SHUT_WR)
                self.assert_refusal(answer_on(sock), 503, "cancelled")

    def test_long_jobs_queue_and_short_ones_pass_them(self):
        server = self.serve("--max-jobs", "1", "--max-queue", "1")
        first = self.start_endless(server, "first")
        self.start_endless(server, "second")
        wait_until(lambda: server.jobs() == {"running": 1, "queued": 1})
        self.assertEqual(server.ask("/api/jobs/second").json, {"state": "queued", "done": 0})
        self.assert_refusal(server.ask(ENDLESS), 429, "queue_full", "--max-queue")
        self.assert_works(server)
        self.assertEqual(server.ask("/api/stats", b"1\n2\n").json["arrays"][0]["sum"], 3)
        first.close()
        wait_until(lambda: server.ask("/api/jobs/second").json["done"] > 0)

    def test_sigterm_finishes_or_cancels_and_exits(self):
        server = self.serve()
        kept = self.closing(server.begin("/healthz"))
        answer_on(kept)
        endless = self.start_endless(server)
        server.process.terminate()
        self.assert_refusal(answer_on(endless), 503, "cancelled", "stopping")
        self.assertEqual(server.process.wait(PATIENCE), 0)
        self.assertTrue(has_ended(kept, PATIENCE))


class Decoders(ServerTest):
    def held_decoder(self, server, content):
        """A request's socket, and its decoder, which is stopped in mid-file."""

        def is_confined(pid):
            with contextlib.suppress(OSError):
                return re.search(r"cpu time +301 ", Path(f"/proc/{pid}/limits").read_text())

        earlier = set(server.children())

        def caught():
            sock = self.closing(
                server.begin("/api/stats", {"Content-Length": len(content)}, content, "POST")
            )
            while not select.select([sock], [], [], 0.002)[0]:
                for pid in filter(is_confined, set(server.children()) - earlier):
                    os.kill(pid, signal.SIGSTOP)
                    return sock, pid
                if server.jobs()["queued"]:  # it has been set back already
                    return sock, None
            return None

        return wait_until(caught)

    def test_one_that_crashes_costs_one_request(self):
        server = self.serve()
        sock, pid = self.held_decoder(server, black_png(30000))
        limits = Path(f"/proc/{pid}/limits").read_text()
        self.assertRegex(limits, r"Max open files +16 ")
        self.assertRegex(limits, r"Max file size +10737\d{5} ")
        self.assertRegex(limits, r"Max data size +" + ("unlimited" if SANITIZERS else r"32\d{8} "))
        self.assert_works(server)
        os.kill(pid, signal.SIGKILL)
        self.assert_refusal(answer_on(sock), 422, "decoder_failed", "upload", "signal 9")
        self.assertEqual(server.ask("/api/stats", b"7").json["arrays"][0]["sum"], 7)

    def test_one_that_hangs_is_killed_when_its_client_leaves(self):
        server = self.serve()
        sock, _ = self.held_decoder(server, black_png(30000))
        sock.close()
        wait_until(lambda: not server.children() and not server.open_files())

    def test_a_job_that_was_set_back_starts_afresh_and_is_right(self):
        server = self.serve("--max-jobs", "1")
        blocker, _ = self.held_decoder(server, black_png(30000))
        sock, _ = self.held_decoder(server, b"1\n" * 10**7)
        wait_until(lambda: server.jobs() == {"running": 1, "queued": 1})
        blocker.close()
        self.assertEqual(answer_on(sock).json["arrays"][0]["sum"], 10**7)

    def test_sigterm_lets_a_job_finish_and_takes_no_more(self):
        server = self.serve()
        sock, pid = self.held_decoder(server, black_png(30000))
        server.process.terminate()
        wait_until(lambda: server.ask("/healthz").status == 503)
        os.kill(pid, signal.SIGKILL)
        self.assert_refusal(answer_on(sock), 422, "decoder_failed")
        self.assertEqual(server.process.wait(PATIENCE), 0)


@unittest.skipUnless(FAILING_DRIVER.exists(), "this build has no GPU code")
class Health(ServerTest):
    def serve_with_bad_gpu(self):
        search = f"{FAILING_DRIVER}:{os.environ.get('LD_LIBRARY_PATH', '')}"
        return self.serve("--device", "auto", env={"LD_LIBRARY_PATH": search})

    def test_a_gpu_that_hangs_is_reported(self):
        server = self.serve_with_bad_gpu()
        self.file(b"", "hang")
        answer = server.ask("/healthz")
        self.assertEqual(
            (answer.status, answer.json["gpus"][0]["error"]), (503, "it does not answer")
        )

    def test_a_failed_gpu_is_reported_and_the_cpu_still_serves(self):
        server = self.serve_with_bad_gpu()
        answer = server.ask("/healthz")
        self.assertEqual((answer.status, answer.json["ok"]), (503, False))
        self.assertEqual(answer.json["gpus"][0]["device"], "gpu:0")
        self.assertIn("illegal memory access", answer.json["gpus"][0]["error"])
        self.assert_refusal(server.ask("/api/primes/test?n=7&device=gpu"), 503, "gpu_failed")
        self.assert_works(server)


if __name__ == "__main__":
    main()
