"""The manual shows what gpuvet prints, and the script that sees to it notices when it does not."""

import contextlib
import io
import os
import sys
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).parents[2]
sys.path.insert(0, str(SOURCE / "scripts"))

import doc_output  # noqa: E402

BUILD = os.environ.get("GPUVET_BUILD", str(SOURCE / "build"))

MADE_UP_REPORT = """\
node, today

CHECK  STATUS
a.one  pass
a.two  fail
       with a wrapped line
a.two_more  pass
       with another

FAIL b.code, in a.two
  The first.

FAIL b.code, in a.two
  The second.

FAIL: 1 failed.
"""


class ManualTest(unittest.TestCase):
    def test_every_marked_block_is_current(self) -> None:
        self.assertEqual(doc_output.main(["--check", "--build", BUILD]), 0)


class ExcerptTest(unittest.TestCase):
    def test_a_row_keeps_the_head_of_its_table_and_its_wrapped_lines(self) -> None:
        self.assertEqual(
            doc_output.excerpt(MADE_UP_REPORT, ["heading", "a.two"]),
            "node, today\n\nCHECK  STATUS\na.two  fail\n       with a wrapped line\n...\n",
        )

    def test_a_code_keeps_its_first_finding(self) -> None:
        self.assertEqual(
            doc_output.excerpt(MADE_UP_REPORT, ["b.code", "verdict"]),
            "...\nFAIL b.code, in a.two\n  The first.\n...\n\nFAIL: 1 failed.\n",
        )

    def test_a_name_that_is_not_in_the_output_is_an_error(self) -> None:
        with self.assertRaisesRegex(doc_output.BlockError, r"has no a\.three"):
            doc_output.excerpt(MADE_UP_REPORT, ["a.one", "a.three"])


class PageTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.page = Path(folder.name) / "page.md"

    def write(self, mark: str, body: str) -> str:
        text = f"Before.\n\n<!-- output\n{mark}\n-->\n```console\n{body}\n```\n\nAfter.\n"
        self.page.write_text(text)
        return text

    def run_script(self, *options: str) -> tuple[int, str]:
        with io.StringIO() as said:
            with contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
                code = doc_output.main([str(self.page), "--build", BUILD, *options])
            return code, said.getvalue()

    def test_check_reports_stale_output_and_a_plain_call_rewrites_it(self) -> None:
        stale = self.write("echo new >file\ninstead: cat file", "$ echo 1\n1\n$ needs-a-gpu\nold")
        code, said = self.run_script("--check")
        self.assertEqual((code, self.page.read_text()), (1, stale))
        self.assertIn("-old\n+new\n", said)
        self.assertEqual(self.run_script()[0], 0)
        self.assertEqual(self.page.read_text(), stale.replace("\nold", "\nnew"))
        self.assertEqual(self.run_script("--check"), (0, ""))

    def test_an_unexpected_exit_code_names_the_block_and_changes_nothing(self) -> None:
        for mark, command in [("exit: 1", "true"), ("", "false"), ("false", "true")]:
            text = self.write(mark, f"$ {command}\nold")
            code, said = self.run_script()
            self.assertEqual((code, self.page.read_text()), (1, text))
            self.assertRegex(said, r"page\.md:3: `\w+` exited with")

    def test_a_block_that_needs_the_missing_shared_folder_is_skipped_aloud(self) -> None:
        text = self.write('cp "$SHARED/file" .', "$ cat file\nold")
        code, said = self.run_script("--shared", str(self.page.with_name("missing")))
        self.assertEqual((code, self.page.read_text()), (0, text))
        self.assertIn("page.md:3: skipped", said)

    def test_a_mark_without_its_block_is_an_error(self) -> None:
        self.page.write_text("<!-- output -->\n\n```console\n$ true\n```\n")
        code, said = self.run_script("--check")
        self.assertEqual(code, 1)
        self.assertIn("not directly above a console block", said)
