#!/usr/bin/env python3
"""Makes the calls of calls.txt with a release's build, and packs their outcomes with the inputs."""

import argparse
import dataclasses
import json
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from calls import Outcome, make_call
from promises import IDENTITY, is_live


def without_this_machine(outcome: Outcome) -> Outcome:
    """Its names and paths are blanked, since only the keys of such a call are held."""

    def blanked(members: dict[str, object]) -> dict[str, object]:
        for key, value in members.items():
            if isinstance(value, str) and (key not in IDENTITY or value == socket.gethostname()):
                members[key] = ""
        return {key: {} if key in ("system", "environment") else members[key] for key in members}

    texts = {
        name: json.dumps(json.loads(text, object_hook=blanked))
        for name, text in outcome.texts.items()
        if text.startswith("{")
    }
    return Outcome(outcome.code, texts)


def recorded(call: str, inputs: Path, build: Path) -> dict[str, object]:
    outcome = make_call(call, inputs, build)
    return dataclasses.asdict(without_this_machine(outcome) if is_live(call) else outcome)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the release's build folder, with the stand-in")
    parser.add_argument("inputs", type=Path, help="the folder of files that the calls read")
    parser.add_argument("archive", type=Path, help="VERSION-calls.tar.xz")
    options = parser.parse_args()
    lines = Path(__file__).with_name("calls.txt").read_text().splitlines()
    with tempfile.TemporaryDirectory() as folder:
        inputs = shutil.copytree(options.inputs, Path(folder, "inputs"))
        outcomes = {
            call: recorded(call, inputs, options.build.resolve())
            for call in lines
            if call and not call.startswith("#")
        }
        Path(folder, "outcomes.json").write_text(json.dumps(outcomes, indent=1))
        tar = ["tar", "--create", "--xz", "--sort=name", "--owner=0", "--group=0"]
        subprocess.run([*tar, "--file", options.archive, "--directory", folder, "."], check=True)


if __name__ == "__main__":
    main()
