"""Makes a release's calls, each in a folder of its own that holds the release's files."""

import os
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Outcome:
    code: int
    # By the name of the file that the call wrote; standard output is "-".
    texts: dict[str, str]


def needs_stand_in(call: str) -> bool:
    return call.startswith("STAND_IN=")


def unpack(archive: Path, folder: Path) -> None:
    subprocess.run(["tar", "--extract", "--file", archive, "--directory", folder], check=True)


def written_in(folder: Path, inputs: set[str]) -> dict[str, str]:
    texts = {}
    for top in (each for each in folder.iterdir() if each.name not in inputs):
        for path in top.iterdir() if top.is_dir() else [top]:
            name = str(path.relative_to(folder))
            if not name.endswith(".tar.gz"):
                texts[name] = path.read_text()
                continue
            with tarfile.open(path) as pack:
                for member in pack:
                    if contents := pack.extractfile(member):
                        texts[f"{name}/{member.name}"] = contents.read().decode()
    return texts


def make_call(call: str, inputs: Path, build: Path) -> Outcome:
    """With the gpuvet of `build`, and none of this process's settings."""
    stand_in = build / "tests/stand_in/lib"
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as state:
        for each in inputs.iterdir():
            Path(work, each.name).symlink_to(each)
        environment = {"PATH": f"{build}/bin:{stand_in}:{os.defpath}", "TMPDIR": state}
        if needs_stand_in(call):
            environment |= {
                "LD_LIBRARY_PATH": str(stand_in),
                "GPUVET_WORKER": str(stand_in / "stand_in_worker"),
                "GPUVET_STATE_FOLDER": state,
                "STAND_IN_STATE": state,
            }
        done = subprocess.run(
            ["bash", "-c", call], cwd=work, env=environment, capture_output=True, text=True
        )
        files = written_in(Path(work), {each.name for each in inputs.iterdir()})
    return Outcome(done.returncode, {"-": done.stdout} | files)
