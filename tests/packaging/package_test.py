"""The packages in $GPUVET_BUILD, which the release toolchain has built with the tests."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["GPUVET_BUILD"]).resolve()
SYSROOT = SOURCE / "build-toolchain/gcc/x86_64-conda-linux-gnu/sysroot/lib64"
GLIBC = {"libc.so.6", "libm.so.6", "libdl.so.2", "librt.so.1", "libpthread.so.0"}
GLIBC |= {"ld-linux-x86-64.so.2"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class PackageTest(unittest.TestCase):
    top: Path
    tree: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.top = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.top)
        cls.addClassCleanup(output_of, "chmod", "-R", "u+w", cls.top)
        cls.top.chmod(0o755)
        cls.tree = cls.top / "any place"
        cls.tree.mkdir()
        (archive,) = BUILD.glob("gpuvet-*.tar.gz")
        output_of("tar", "-xf", archive, "-C", cls.tree, "--strip-components", "1")
        output_of("chmod", "-R", "a-w", cls.tree)
        shutil.copytree(BUILD / "tests/stand_in/lib", cls.top / "driver")

    def as_user(
        self, *command: str | Path, **variables: str | Path
    ) -> subprocess.CompletedProcess[str]:
        """In the read-only tree, on the stand-in driver, and not as root."""
        ids: dict[str, Any] = {"user": 65534, "group": 65534} if os.getuid() == 0 else {}
        scratch = Path(tempfile.mkdtemp(dir=self.top))
        scratch.chmod(0o777)
        env = {"PATH": os.environ["PATH"], "LD_LIBRARY_PATH": self.top / "driver"}
        env |= {"TMPDIR": scratch, "STAND_IN_STATE": scratch, **variables}
        return subprocess.run(
            command, env=env, cwd=self.tree, capture_output=True, text=True, **ids
        )

    def test_it_needs_only_glibc_2_28_and_what_it_brings(self) -> None:
        bundled = {each.name for each in (self.tree / "lib/gpuvet").iterdir()}
        files = [each for each in self.tree.rglob("*") if each.is_file()]
        programs = [each for each in files if each.read_bytes()[:4] == b"\x7fELF"]
        self.assertEqual(len(programs), 4 + len(bundled))
        for program in programs:
            with self.subTest(program.name):
                text = output_of("readelf", "--dynamic", "--version-info", "--wide", program)
                self.assertLessEqual(set(re.findall(r"NEEDED.*\[(.*)\]", text)), GLIBC | bundled)
                self.assertLessEqual(max(map(int, re.findall(r"GLIBC_2\.(\d+)", text))), 28)
                self.assertNotRegex(text, "GLIBCXX|CXXABI|GLIBC_ABI")
                for folders in re.findall(r"R(?:UN)?PATH.*\[(.*)\]", text):
                    self.assertRegex(folders, r"^\$ORIGIN[^:]*$")

    def test_it_runs_on_glibc_2_28_itself(self) -> None:
        loader = (SYSROOT / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", SYSROOT)
        example = self.tree / "share/doc/gpuvet/results-schema/examples/h200.json"
        self.assertIn("PASS", output_of(*loader, self.tree / "bin/gpuvet", "judge", example))
        for worker in self.tree.glob("bin/gpuvet-worker*"):
            done = subprocess.run([*loader, worker], capture_output=True, text=True)
            self.assertIn("is started by gpuvet", done.stderr)

    def test_an_ordinary_user_runs_it_from_a_read_only_folder(self) -> None:
        worker = self.top / "driver/stand_in_worker"
        bundled = f"{self.top}/driver:{self.tree}/lib/gpuvet"
        for command in (("gpuvet", "run", "--level", "quick"), ("gpuvet-ctest", "-L", "memory")):
            program = self.tree / "bin" / command[0]
            done = self.as_user(
                program, *command[1:], GPUVET_WORKER=worker, LD_LIBRARY_PATH=bundled
            )
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
            self.assertIn("the result is in", done.stderr)

    def test_the_worker_that_fits_the_driver_and_the_gpu_is_chosen(self) -> None:
        for node, major in (
            ("", "13"),
            ("capability=60", "12"),
            ("capability=61", "12"),
            ("capability=70", "12"),
            ("capability=75", "13"),
            ("capability=89 cuda_version=12020", "12"),
            ("capability=120 cuda_version=12080", "12"),
        ):
            done = self.as_user(self.tree / "bin/gpuvet", "doctor", "--format=json", STAND_IN=node)
            self.assertRegex(json.loads(done.stdout)["tool"]["cuda_toolkit"], f"^{major}\\.", node)
            self.assertNotRegex(done.stdout, "build.no_code|driver.too_old", node)

    def test_the_deb_has_the_same_files_and_needs_only_libc(self) -> None:
        (deb,) = BUILD.glob("gpuvet_*.deb")
        self.assertEqual(output_of("dpkg-deb", "--field", deb, "Depends"), "libc6 (>= 2.28)\n")
        root = self.top / "root"
        for folder in ("info", "updates"):
            (root / "var/lib/dpkg" / folder).mkdir(parents=True)
        forced = ("--force-depends", "--force-not-root", "--force-bad-path", "--log=/dev/null")
        output_of("dpkg", f"--root={root}", *forced, "--install", deb)
        output_of("diff", "--recursive", root / "usr", self.tree)
        self.assertIn("memory.sweep", output_of(root / "usr/bin/gpuvet", "list"))

    def test_it_has_the_schema_the_licences_and_a_manual_whose_links_hold(self) -> None:
        manual = self.tree / "share/doc/gpuvet"
        self.assertIn("Apache License", (manual / "LICENSE").read_text())
        self.assertTrue((manual / "licenses/libelf").exists())
        self.assertTrue((self.tree / "share/gpuvet/result.schema.json").exists())
        for page in manual.rglob("*.md"):
            for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                linked = page.parent / target if target else page
                self.assertTrue(linked.exists(), f"{page.name} links to {target}")
                if anchor:
                    headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
                    anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                    self.assertIn(anchor, anchors, page.name)

    def test_the_man_page_has_every_option(self) -> None:
        page = (self.tree / "share/man/man1/gpuvet.1").read_text().replace("\\-", "-")
        gpuvet = self.tree / "bin/gpuvet"
        for command in re.findall(r"^  ([a-z]+) ", output_of(gpuvet, "--help"), re.M):
            section = page.split(f".SS {command}\n")[1].split("\n.S")[0]
            for option in re.findall(r"--[a-z-]+", output_of(gpuvet, command, "--help")):
                self.assertTrue(option in section or option == "--help", f"{command} {option}")

    def test_completion_offers_commands_options_values_and_ids(self) -> None:
        script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))\n'
        script += '_gpuvet; echo "${COMPREPLY[*]}"'
        rules = self.tree / "share/bash-completion/completions/gpuvet"
        for words, offered in (
            ("do", "doctor"),
            ("run --dur", "--duration"),
            ("run --ou", "--output"),
            ("run --level b", "burn-in"),
            ("run --only memory.", "memory.sweep"),
            ("explain data.", "data.wrong"),
            ("show r", ""),
        ):
            found = output_of("bash", "-c", script, rules, self.tree / "bin/gpuvet", *words.split())
            self.assertEqual(found.strip(), offered)
