"""The manual agrees with the product."""

import os
import re
import runpy
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ["FILLDOWN_BUILD_DIR"], "filldown")
PAGES = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


class Manual(unittest.TestCase):
    @unittest.skipUnless(PROGRAM.exists(), "the programs are not built")
    def test_the_list_of_functions_is_the_registrys(self):
        printed = subprocess.check_output([PROGRAM, "functions", "--markdown"], text=True)
        self.assertTrue(
            printed == (ROOT / "docs" / "functions.md").read_text(),
            "run: filldown functions --markdown > docs/functions.md",
        )

    @unittest.skipUnless(PROGRAM.exists(), "the programs are not built")
    def test_commands_on_the_sample_model_print_what_the_manual_shows(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        runpy.run_path(str(ROOT / "bench" / "demo.py"))["write_plan"](folder / "plan.xlsx")
        manual = "".join(page.read_text() for page in sorted(PAGES))
        blocks = "".join(re.findall(r"```console\n(.*?)```", manual, re.DOTALL))
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", blocks, re.MULTILINE)
        self.assertGreater(len(steps), 5)
        readme = re.findall(r"^.*filldown \w+ plan.xlsx.*", PAGES[0].read_text(), re.MULTILINE)
        environment = os.environ | {"PATH": f"{PROGRAM.resolve().parent}:{os.environ['PATH']}"}
        for command, shown in [*steps, *((line, None) for line in readme)]:
            run = subprocess.run(
                ["bash", "-c", command],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                check=False,
            )
            self.assertEqual(run.returncode, 0, command + run.stderr)
            if shown is not None:
                self.assertEqual(run.stdout, shown, command)

    def test_the_changelog_has_this_release(self):
        release = re.search(r"filldown VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
        self.assertIn(f"\n## {release}\n", (ROOT / "docs" / "changelog.md").read_text())

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
                target = page.parent / file if file else page
                with self.subTest(page=page.name, link=f"{file}#{anchor}"):
                    self.assertTrue(target.is_file())
                    self.assertTrue(not anchor or anchor in anchors(target))

    def test_the_readme_lists_every_page(self):
        readme = PAGES[0].read_text()
        self.assertEqual([p.name for p in PAGES[1:] if f"(docs/{p.name})" not in readme], [])
