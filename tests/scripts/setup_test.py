"""scripts/setup on a made-up machine, whose package manager only records what it is asked."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SETUP = Path(__file__).parents[2] / "scripts" / "setup"


class SetupTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.bin = Path(folder.name)
        for name in ("bash", "env"):
            (self.bin / name).symlink_to(str(shutil.which(name)))
        self.program("id", "echo 0")
        self.program("nvcc", "")
        self.program("apt-get", 'echo "apt-get $*"')
        self.program("dpkg-query", '[[ $3 == libfmt-dev ]] || echo -n "installed"')

    def program(self, name: str, body: str) -> None:
        (self.bin / name).write_text(f"#!{self.bin}/bash\n{body}\n")
        (self.bin / name).chmod(0o755)

    def run_setup(self) -> subprocess.CompletedProcess[str]:
        nowhere = str(self.bin / "no-toolkit")
        environment = {"PATH": str(self.bin), "CUDA_HOME": nowhere, "CUDA_PATH": nowhere}
        return subprocess.run(
            [SETUP], env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    def test_it_says_what_it_installs_and_installs_only_that(self) -> None:
        done = self.run_setup()
        self.assertEqual((done.returncode, done.stdout), (0, ""))
        self.assertIn("installing libfmt-dev\n", done.stderr)
        self.assertIn("--no-install-recommends libfmt-dev\n", done.stderr)

    def test_with_nothing_missing_it_needs_no_root(self) -> None:
        self.program("id", "echo 1000")
        self.program("dpkg-query", "echo -n installed")
        done = self.run_setup()
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_it_names_root_and_the_toolkit_when_it_cannot_get_them(self) -> None:
        self.program("id", "echo 1000")
        (self.bin / "nvcc").unlink()
        done = self.run_setup()
        self.assertEqual(done.returncode, 2)
        self.assertIn("needs root", done.stderr)
        self.assertIn("apt-get install libfmt-dev", done.stderr)
        self.assertIn("CUDA toolkit", done.stderr)
