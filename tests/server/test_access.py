"""Who can use the server, and what a request can reach."""

import json
import os
import socket
import stat

from arrays import npy
from containers import index, safetensors
from program import main
from serving import MULTIPART, ServerTest, answer_on, form, wait_until

TOKEN = "0123456789abcdef-token"
COUNT = "/api/primes/count?hi=100"


def bearing(token):
    return {"Authorization": f"Bearer {token}"}


class Access(ServerTest):
    def test_it_listens_on_loopback_and_says_where(self):
        server = self.serve()
        self.assertEqual(server.greeting, f"Serving at {server.url}/\n")
        rows = [line.split() for line in (server.proc / "net/tcp").read_text().splitlines()[1:]]
        own = server.descriptors()
        bound = [row[1] for row in rows if f"socket:[{row[9]}]" in own]
        self.assertEqual(bound, [f"0100007F:{server.port:04X}"])

    def test_it_says_where_as_json(self):
        process = self.start("serve", "--port", "0", "--device", "cpu", "--json")
        report = json.loads(b"".join(process.stdout.readline() for _ in range(4)))
        self.assertRegex(report["url"], r"^http://127\.0\.0\.1:\d+/$")

    def test_it_will_not_start_unsafely_or_wrongly(self):
        self.file(b"short\n", "short.txt")
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for options, phrase in [
                ("--listen 0.0.0.0", "needs a token"),
                ("--listen ::", "needs a token"),
                ("--listen 0.0.0.0 --token-file short.txt", "short.txt: a token is 16 to"),
                ("--token-file absent.txt", "absent.txt: No such file"),
                ("--listen nowhere", "is not an address"),
                (f"--port {taken.getsockname()[1]}", "choose another with --port"),
                ("--port 65536", "--port"),
                ("--max-jobs 0", "1 or more"),
                ("--allow-host http://box", "bare name"),
                ("--port 0 --device gpu:99", "GPU"),
            ]:
                with self.subTest(options):
                    self.assert_fails(self.start("serve", *options.split()), phrase)
        self.assert_fails(self.start("serve", env=os.environ | {"ANYN_TOKEN": ""}), "ANYN_TOKEN")

    def test_a_token_guards_all_but_the_page(self):
        from_file = self.serve("--token-file", self.file(f"{TOKEN}\n".encode(), "token.txt"))
        for server in [from_file, self.serve(env={"ANYN_TOKEN": TOKEN})]:
            self.assertNotIn(TOKEN, server.greeting + (server.proc / "environ").read_text())
            self.assertEqual(server.ask(COUNT, headers=bearing(TOKEN)).json["count"], 25)
            for wrong in ["", TOKEN[:-1], TOKEN + "x", TOKEN.upper(), TOKEN + "x" * 999]:
                self.assert_refusal(server.ask(COUNT, headers=bearing(wrong)), 401, "no_token")
            for path in [COUNT, "/healthz", "/api/jobs/1", "/nothing"]:
                self.assertEqual(server.ask(path).headers["WWW-Authenticate"], "Bearer")
            self.assert_refusal(server.ask("/api/stats", bytes(10**6)), 401, "no_token")
            self.assertEqual(server.ask("/").status, 200)
            self.assertEqual(server.ask("/openapi.json").json["security"], [{"token": []}])

    def test_only_its_own_names_are_served(self):
        server = self.serve("--allow-host", "box.test")
        for host in ["localhost", "LOCALHOST:1", "127.0.0.1:8080", "[::1]:80", "Box.test:443"]:
            self.assertEqual(server.ask(COUNT, headers={"Host": host}).status, 200, host)
        others = ["other.test", "localhost.other.test", "127.0.0.1.other.test", "0.0.0.0"]
        for host in [*others, "localhost:80@other.test", "[::1]x", "[::1", "", ":80", "x" * 999]:
            for path in [COUNT, "/"]:
                self.assert_refusal(server.ask(path, headers={"Host": host}), 403, "forbidden")
        sock = self.closing(server.connect())
        sock.sendall(b"GET / HTTP/1.0\r\n\r\n")
        self.assert_refusal(answer_on(sock), 403, "forbidden", "Host")

    def test_another_address_takes_the_machines_names_and_needs_the_token(self):
        """This address does not count as loopback, yet only loopback leads to it."""
        address = "::ffff:127.0.0.1"
        try:
            socket.create_server((address, 0), family=socket.AF_INET6, dualstack_ipv6=True).close()
        except (OSError, ValueError):
            self.skipTest("there is no IPv6 here")
        self.assert_fails(self.start("serve", "--listen", address), "needs a token")
        server = self.serve("--listen", address, env={"ANYN_TOKEN": TOKEN})
        self.assert_refusal(server.ask(COUNT), 401, "no_token")
        for host, status in [(socket.gethostname(), 200), ("192.0.2.1", 200), ("other.test", 403)]:
            answer = server.ask(COUNT, headers=bearing(TOKEN) | {"Host": host})
            self.assertEqual(answer.status, status, host)

    def test_other_sites_are_refused(self):
        server = self.serve()
        origins = ["http://other.test", "null", "http://127.0.0.1:1", f"{server.url}.other.test"]
        sites = [{"Sec-Fetch-Site": site} for site in ["cross-site", "same-site"]]
        for headers in [*({"Origin": origin} for origin in origins), *sites]:
            self.assert_refusal(server.ask(COUNT, headers=headers), 403, "forbidden")
            self.assert_refusal(server.ask("/api/stats", b"1", headers), 403, "forbidden")
            self.assertNotIn(
                "Access-Control", str(server.ask(COUNT, None, headers, "OPTIONS").headers)
            )
        own = {"Origin": server.url, "Sec-Fetch-Site": "same-origin"}
        self.assertEqual(server.ask(COUNT, headers=own).status, 200)
        self.assertEqual(server.ask("/", headers=sites[0]).status, 200)  # a link to the page

    def test_no_request_reaches_a_file_on_the_server(self):
        server = self.serve()
        secret = self.folder / self.file(safetensors({"w": ("i8", [42])}), "secret.safetensors")
        one = npy([1.0])
        for name in [secret.name, str(secret), f"../{self.folder.name}/{secret.name}", ".", "-"]:
            self.assert_refusal(server.ask(f"/api/stats?file={name}", b""), 400, "bad_request")
            as_text = server.upload("/api/stats", ("file", None, name.encode()))
            self.assert_refusal(as_text, 400, "bad_request", "cannot name a file")
            self.assertEqual(
                server.upload("/api/stats", ("file", name, one)).json["arrays"][0]["sum"], 1
            )
            indexed = server.upload("/api/stats", ("file", "x.index.json", index({"w": name})))
            self.assert_refusal(indexed, 422, "bad_input", "may not name other files")
            self.assert_refusal(server.ask(f"/page/{name}"), 404, "not_found")
        drawing = server.upload("/api/compare?diff=out.png", ("a", "a", one), ("b", "b", one))
        self.assert_refusal(drawing, 400, "bad_request")
        self.assertEqual(
            {path.name for path in self.folder.iterdir()}, {secret.name, server.temporary.name}
        )

    def test_an_upload_is_private_and_nameless_and_goes_with_its_client(self):
        server = self.serve()
        headers = MULTIPART | {"Content-Length": 10**7}
        with server.begin("/api/stats", headers, form(("file", "x", bytes(10**6)))[:-99], "POST"):
            wait_until(lambda: any("(deleted)" in name for name in server.open_files()))
            links = [
                link for link in (server.proc / "fd").iterdir() if "anyn-" in str(link.readlink())
            ]
            self.assertEqual([stat.S_IMODE(link.stat().st_mode) for link in links], [0o600])
            self.assertEqual(list(server.temporary.iterdir()), [])
        wait_until(lambda: not server.open_files())

    def test_names_stay_text_and_out_of_headers(self):
        server = self.serve()
        tensor = "<b>\r\nX-Added: 1\x1b[2J"
        part = ("file", "<i>\udcff.st", safetensors({tensor: ("i8", [1]), "w": ("i8", [2])}))
        answer = server.upload("/api/stats", part)
        self.assert_holds(answer.json["arrays"][0], file="<i>\ufffd.st", name=tensor)
        text = server.upload("/api/stats?format=text", part)
        self.assertNotIn(b"\x1b", text.body)
        for each in [answer, text, server.ask("/api/plan?n=%0d%0aX-Added:1"), server.ask("/")]:
            self.assertNotRegex(str(each.headers), "X-Added|<")
            self.assertEqual(each.headers["X-Content-Type-Options"], "nosniff")
            self.assertIn("default-src 'none'", each.headers["Content-Security-Policy"])
            self.assertNotIn("unsafe", each.headers["Content-Security-Policy"])


if __name__ == "__main__":
    main()
