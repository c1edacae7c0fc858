"""Each view of the page, in headless Chromium."""

import json
import os
import shutil
import subprocess
import sys

import images
from arrays import npy
from browser import ENTER, ESCAPE, RIGHT, TAB, Browser
from containers import safetensors
from program import BUILD, main, skip_all
from serving import ServerTest, wait_until

VIEWS = ["stats", "compare", "find", "primes", "plan"]
MARKUP = "<img src=x onerror=alert(1)>"


class Page(ServerTest):
    @classmethod
    def setUpClass(cls):
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def visit(self, view, *options):
        self.server = self.serve(*options)
        self.view = view
        self.addCleanup(lambda: self.assertEqual(self.browser.complaints(), []))
        self.browser.look()
        self.browser.open(f"{self.server.url}/#{view}")

    def texts(self, selector):
        return self.browser.texts(f"#{self.view} {selector}")

    def click(self, selector):
        self.browser.click(f"#{self.view} {selector}")

    def headline(self):
        """Once there is a result, and all of it has come."""
        self.browser.wait_for(f"#{self.view} .result:not([aria-busy]) :is(h2, [role=alert])")
        wait_until(lambda: not self.texts("[aria-busy]"))
        return self.texts(":is(h2, [role=alert])")[0]

    def example(self):
        self.click(".example")
        return self.headline()

    def submit(self, **values):
        for name, value in values.items():
            self.browser.type(f"#{self.view} [name={name}]", value)
        self.click(".primary")

    def drop(self, **files):
        self.browser.drop(
            *(self.folder / self.file(content, name) for name, content in files.items())
        )
        return self.headline()

    def figures(self):
        return dict(zip(self.texts("dt"), self.texts("dd"), strict=True))

    def rows(self):
        return [row.split("\t") for row in self.texts("tbody tr")]

    def run_command(self):
        """The output of the command that the page offers."""
        environment = os.environ | {"PATH": f"{BUILD}:{os.environ['PATH']}", "no_proxy": "*"}
        line = ["bash", "-c", self.texts(".receipt code")[0]]
        return subprocess.run(line, cwd=self.folder, env=environment, capture_output=True).stdout

    def test_stats_example_has_figures_and_a_histogram(self):
        self.visit("stats")
        self.assertEqual(self.example(), "readings.npy")
        self.assertEqual(self.figures()["Not finite"], "3\n3 NaNs skipped, first at [412, 7]")
        heights = self.browser.evaluate(
            "[...document.querySelectorAll('.bars i')].map(i => i.offsetHeight)"
        )
        self.assertEqual(len(heights), 80)
        self.assertIn(heights.index(max(heights)), [35, 36])  # the hump at 18
        self.assertRegex(self.texts(".receipt p")[0], r"^[\d.]+ (µs|ms|s) on cpu$")
        self.browser.type(".bars", RIGHT * 2)
        self.assertRegex(self.texts("figcaption span")[0], r"^\d+ from 0\.5 to 1$")
        self.drop(own=b"100\n")
        self.assertEqual(self.texts(".receipt code"), ["anyn stats own --histogram"])

    def test_wide_integers_are_exact_and_both_commands_work(self):
        self.visit("stats")
        self.drop(**{"-it's; $(a), b.npy": npy([2**64 - 1, 2**53 + 1, 2**64 - 2], "u64")})
        total = 2**65 + 2**53 - 2
        self.assertEqual(self.figures()["Max"], f"{2**64 - 1:,}\nat [0]")
        self.assertEqual(self.figures()["Min"], f"{2**53 + 1:,}\nat [1]")
        self.assertEqual(self.figures()["Exact sum"], f"{total:,}")
        self.assertEqual(self.texts(".ticks span"), ["0", "5e+18", "1e+19", "1.5e+19"])
        self.assertIn(f"{total:,}".encode(), self.run_command())
        self.click(".choices button:nth-child(2)")
        self.assertEqual(json.loads(self.run_command())["arrays"][0]["sum"], total)

    def test_a_bar_that_holds_one_value_is_named_by_it(self):
        self.visit("stats")
        self.drop(flags=npy([0, 1, 1], "u8"))
        self.assertEqual(self.texts(".ticks span"), ["0", "1"])
        self.browser.type(".bars", RIGHT * 2)
        self.assertEqual(self.texts("figcaption span"), ["2 equal to 1"])
        self.drop(level=npy([3.5, 3.5]))
        self.assertEqual(self.texts(".ticks span"), ["3.5"])

    def test_an_examples_options_are_not_applied_to_ones_own_files(self):
        self.visit("compare")
        self.example()
        self.assertEqual(self.drop(a=npy([1 + 2**-23]), b=npy([1.0])), "Different")
        self.assertEqual(self.texts(".receipt code"), ["anyn compare a b"])

    def test_two_files_can_be_swapped_and_lines_left_out_are_mentioned(self):
        self.visit("compare")
        self.drop(a=b"9\n1\n2\n", b=b"1\n2\n")
        self.click(".swap")
        self.assertEqual(self.headline(), "Different")
        self.assertEqual(self.texts(".receipt code"), ["anyn compare b a"])
        self.click("summary")
        self.submit(**{"skip-lines": "b:1"})
        self.assertEqual(self.headline(), "Equal")
        self.assertIn("1 line of b left out by --skip-lines", self.texts(".verdict p")[0])

    def test_names_stay_text(self):
        self.visit("stats")
        tensors = safetensors({MARKUP: ("f32", [0.1]), "</table><b>": ("i8", [5])})
        self.assertEqual(self.drop(**{MARKUP: tensors}), MARKUP)
        self.assertEqual([row[0] for row in self.rows()], [MARKUP, "</table><b>"])
        self.assertEqual(self.figures()["Max"], "0.1\nat [0]")
        self.click("tbody tr:nth-child(2)")
        self.assertEqual(self.texts("h3") + self.texts("img"), ["</table><b>"])

    def test_an_error_leads_to_the_option_that_cures_it(self):
        self.visit("stats")
        self.assertIn("--dtype", self.drop(raw=b"\0\1\2\3"))
        self.submit(dtype="u8")
        self.assertEqual((self.headline(), self.figures()["Exact sum"]), ("raw", "6"))

    def test_compare_example_has_a_table_and_a_picture(self):
        self.visit("compare")
        self.assertEqual(self.example(), "Different")
        statuses = [row[:2] for row in self.rows()]
        self.assertEqual(
            statuses[:3],
            [["attn.out", "different"], ["mlp.out", "close"], ["attn.scores", "equal"]],
        )
        context = "document.querySelector('canvas').getContext('2d')"
        opacity = f"{context}.getImageData(...arguments, 1, 1).data[3]"
        self.assertEqual([self.browser.evaluate(opacity, x, 126) for x in [5, 510]], [0, 255])
        self.click("tbody tr:nth-child(2)")
        self.assertEqual((self.figures()["Mismatches"], self.texts("canvas")), ("0", []))

    def test_two_dropped_images_are_compared(self):
        self.visit("compare")
        a, b = (images.png(2, [[1, 2, 3, 4, 5, last]], colour=2) for last in [6, 7])
        self.assertEqual(self.drop(a=a, b=b), "Different")
        self.assertEqual(self.figures()["First"], "[0, 1, 2]\na 6, b 7")
        self.assertEqual(len(self.texts("canvas")), 1)
        self.click("[value=custom]")
        self.submit(atol="1")
        self.assertEqual(self.headline(), "Within tolerance")
        self.assertEqual(self.texts(".receipt code"), ["anyn compare a b --atol 1"])

    def test_matches_are_drawn_where_they_are(self):
        self.visit("find")
        self.assertEqual(self.example(), "4 matches")
        places = [[48 * column, 48 * row] for column, row in [(2, 1), (11, 2), (6, 5), (13, 6)]]
        self.assertEqual([[int(row[1]), int(row[2])] for row in self.rows()], places)
        wait_until(lambda: self.browser.evaluate("document.querySelector('.frame img').complete"))
        drawn = "[...document.querySelectorAll('.match')].map(m => [m.offsetLeft, m.offsetTop])"
        self.assertEqual(self.browser.evaluate(drawn), places)
        self.assertEqual(self.drop(row=b"P2 3 1 255 1 2 7\n", dot=b"P2 1 1 255 7\n"), "1 match")
        self.assertEqual(self.rows(), [["1", "2", "0", "0", "100%"]])

    def test_primes_are_counted_by_keyboard_alone(self):
        self.visit("stats")
        self.view = "primes"
        self.browser.open(self.server.url)
        self.browser.press(TAB * 4 + ENTER)
        self.browser.wait_for("#primes:not([hidden])")
        self.browser.press(TAB * 3 + "10!" + ENTER)
        self.assertEqual(self.headline(), "258,689")
        self.assertEqual(self.run_command(), b"258689\n")

    def test_primes_are_listed_a_page_at_a_time_and_tested(self):
        self.visit("primes")
        self.click("[value=list]")
        self.submit(hi="9999")
        self.assertEqual(self.headline(), "669 primes")
        self.click(".report > button")
        wait_until(lambda: self.headline() == "1,229 primes")
        self.example()
        self.assertEqual(self.texts("li")[-1], f"{2**64 - 59:,}")
        self.click("[value=test]")
        self.assertEqual(self.example(), "4 of 6 prime")
        self.assertEqual(self.rows()[2], ["not prime", "2^32+1", "4,294,967,297"])
        self.click("[value=nth]")
        self.assertEqual(self.example(), "22,801,763,489")

    def test_a_long_count_shows_progress_and_can_be_cancelled(self):
        self.visit("primes")
        self.submit(lo="1e12", hi="1e19", method="Sieve")
        for cancel in [lambda: self.click(".working button"), lambda: self.browser.press(ESCAPE)]:
            self.browser.wait_for("progress[value]")
            self.assertEqual(self.server.jobs()["running"], 1)
            cancel()
            self.assertEqual(self.texts(".idle p"), ["Cancelled."])
            wait_until(lambda: self.server.jobs()["running"] == 0)
            self.browser.press(ENTER)
        self.browser.press(ESCAPE)

    def test_a_launch_shows_what_it_covers(self):
        self.visit("plan")
        self.assertEqual(self.example(), "This launch fails")
        self.assertEqual(
            self.texts(".legend li"), ["49,152 covered", "848 missed: 49,152 to 49,999"]
        )
        self.click("[name=grid-stride]")
        self.submit()
        self.assertEqual(
            (self.headline(), self.texts(".legend li")), ("This launch works", ["50,000 covered"])
        )
        self.submit(block="0")  # 10,240 threads, which never start
        self.assertEqual(
            (self.headline(), self.texts(".legend li")),
            ("This launch fails", ["50,000 missed: 0 to 49,999"]),
        )

    def test_every_view_fits_a_phone_and_loads_nothing_from_elsewhere(self):
        self.visit("stats")
        self.browser.look(320, 640, "dark")
        for self.view in VIEWS:
            self.browser.click(f"nav [href='#{self.view}']")
            self.assertNotIn("did not work", self.example())
            boxes = "[...document.querySelectorAll('body, .result')]"
            widest = f"Math.max(...{boxes}.map((box) => box.scrollWidth))"
            self.assertEqual(self.browser.evaluate(widest), 320, self.view)
        loaded = self.browser.evaluate("performance.getEntriesByType('resource').map(r => r.name)")
        self.assertEqual({url.split("/")[2] for url in loaded}, {f"127.0.0.1:{self.server.port}"})
        ground = "getComputedStyle(document.body).backgroundColor"
        self.assertEqual(self.browser.evaluate(ground), "rgb(16, 17, 22)")
        self.browser.look()
        self.assertEqual(self.browser.evaluate(ground), "rgb(246, 245, 242)")

    def test_it_asks_for_the_token(self):
        self.visit("plan", "--token-file", self.file(b"0123456789abcdef", "token"))
        self.browser.wait_for("dialog[open]")
        self.browser.press("wrong" + ENTER)
        wait_until(
            lambda: self.browser.texts("dialog[open] [role=alert]") == ["That token is wrong."]
        )
        self.browser.press("0123456789abcdef" + ENTER)
        self.browser.wait_for("#device [value=cpu]")
        self.assertEqual(self.example(), "This launch fails")

    def test_the_token_may_be_given_after_its_dialog_was_dismissed(self):
        self.visit("plan", "--token-file", self.file(b"0123456789abcdef", "token"))
        self.browser.wait_for("dialog[open]")
        self.browser.press(ESCAPE)
        self.click(".example")
        self.browser.wait_for("dialog[open]")
        self.browser.press("0123456789abcdef" + ENTER)
        self.assertEqual(self.headline(), "This launch fails")
        self.browser.click("#device")
        self.browser.wait_for("#device [value=cpu]")


if __name__ == "__main__":
    if not shutil.which("chromedriver"):
        why = "there is no chromedriver; `tools/install-packages browser` installs it"
        sys.exit(why) if os.environ.get("ANYN_REQUIRE_BROWSER") == "1" else skip_all(why)
    main()
