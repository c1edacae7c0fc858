"""What the manual points to exists, and it names all that is public."""

import re

import anyn
from pages import PAGES, blocks_of, prose_of
from program import ROOT, main
from serving import ServerTest

SOURCE_FILE = r"`([\w./-]+\.(?:c|h|cu|cuh|py|pyi|def)|(?:\w+/)+(?:CMakeLists\.txt)?)`"
SOURCE_FOLDERS = (
    "bench cli examples formats include jobs lib mpi packaging python server tests tools"
)
ONLY_IN_EXAMPLES = ("bin/", "build/", "share/", "lib/cmake/", "model/")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def links_of(page):
    for link in re.findall(r"\]\(([^)]*)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class References(ServerTest):
    def assert_named(self, names, *pages):
        text = "".join((ROOT / "docs" / page).read_text() for page in pages)
        self.assertTrue(names)
        missing = {
            name for name in names if not re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text)
        }
        self.assertEqual(missing, set(), pages)

    def test_links(self):
        for page in PAGES:
            for target, anchor in links_of(page):
                with self.subTest(page=page, target=target):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_an_index_has_every_page(self):
        indices = [ROOT / "README.md", ROOT / "docs/internals/README.md"]
        listed = {target for index in indices for target, _ in links_of(index)}
        self.assertEqual(set(ROOT.glob("docs/**/*.md")) - listed, set())

    def test_paths_into_the_source(self):
        folders = [ROOT / folder for folder in SOURCE_FOLDERS.split()]
        paths = [str(path) for folder in folders for path in [folder, *folder.rglob("*")]]
        for page in PAGES:
            for name in re.findall(SOURCE_FILE, prose_of(page)):
                found = any(path.endswith("/" + name.rstrip("/")) for path in paths)
                with self.subTest(page=page, name=name):
                    self.assertTrue(found or name.startswith(ONLY_IN_EXAMPLES))

    def test_no_block_escapes_the_examples_test(self):
        for page in PAGES:
            self.assertNotRegex(prose_of(page), r"\n\n {4}|```", page)
            self.assertNotIn("", [block.language for block in blocks_of(page)], page)

    def test_the_headers(self):
        pages = {"anyn.h": "library.md", "anyn/mpi.h": "mpi.md"}
        for header, page in pages.items():
            text = (ROOT / "include" / header).read_text()
            calls = re.findall(
                r"^(?:#define |(?!typedef)[\w ]+ \*?)(anyn_\w+)\(", text, re.MULTILINE
            )
            behind_macros = ("_of", "_into")
            self.assert_named([call for call in calls if not call.endswith(behind_macros)], page)

    def test_the_module(self):
        self.assert_named(anyn.__all__ + anyn.queued.__all__, "python.md")

    def test_the_options(self):
        commands = re.findall(r"^COMMAND\((\w+)", (ROOT / "cli/commands.def").read_text(), re.M)
        self.assert_named([f"anyn {command}" for command in commands], "command-line.md")
        for command in commands:
            options = re.findall(r"^  (--[\w-]+)", self.output(command, "--help"), re.MULTILINE)
            page = "server.md" if command == "serve" else "formats.md"
            self.assert_named(options, "command-line.md", page)

    def test_the_api(self):
        document = self.serve().ask("/openapi.json").json
        paths = document["paths"]
        requests = [f"{method.upper()} {path}" for path in paths for method in paths[path]]
        codes = re.findall(r'\{\d+, "(\w+)"', (ROOT / "server/refusal.c").read_text())
        self.assert_named(requests, "server.md")
        self.assert_named(codes, "server.md")
        schemas = document["components"]["schemas"].values()
        keys = [key for schema in schemas for key in schema.get("properties", ())]
        self.assert_named(keys, "json.md", "server.md")


if __name__ == "__main__":
    main()
