#!/usr/bin/env python3
"""Runs gpuvet's tensor loads by turns with `gpu_burn -tc`, and prints their rates and power.

One nvidia-smi reads the power of all of them alike. gpu_burn must be on PATH, with its compare
kernel beside it.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tables
import tools

OURS = ("stress.tensor_tf32", "stress.tensor")


@contextmanager
def watching_power() -> Iterator[list[float]]:
    """The list is filled when the block ends."""
    query = ["--query-gpu=power.draw", "--format=csv,noheader,nounits", "-lms", "200"]
    watts: list[float] = []
    command = ["nvidia-smi", "-i", os.environ["CUDA_VISIBLE_DEVICES"], *query]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield watts
        finally:
            watcher.terminate()
        watts.extend(map(float, re.findall(r"^[\d.]+$", watcher.communicate()[0], re.M)))


def watts_under_load(watts: list[float]) -> float:
    """The median of the readings above half of the highest, which leaves out start and end."""
    if not watts:
        raise tools.PeerError("nvidia-smi gave no power reading")
    return statistics.median(each for each in watts if each > max(watts) / 2)


def read_gpu_burn(text: str) -> float:
    """The median of the rates that it reports as it goes, in TFLOP/s."""
    by_count = dict(re.findall(r"proc'd: ([1-9]\d*) \((\d+) Gflop/s\)", text))
    if not by_count:
        raise tools.PeerError(f"gpu_burn printed no rate:\n{text[-2000:]}")
    return statistics.median(map(float, by_count.values())) / 1e3


def compare(gpuvet: Path, gpu_burn: Path, folder: Path, seconds: int, pairs: int) -> str:
    figures: dict[str, list[tuple[float, float, float]]] = defaultdict(list)
    output = folder / "burn.json"
    for _ in range(pairs):
        kernel = next(gpu_burn.parent.glob("compare.[fp][at][tx]*"), Path("compare.ptx"))
        with watching_power() as watts:
            options = ("-tc", "-m", "20%", "-stts", "1", "-c", kernel, str(seconds))
            rate = read_gpu_burn(tools.output_of(gpu_burn, *options))
        figures["gpu_burn -tc"].append((rate, watts_under_load(watts), float("nan")))
        for check in OURS:
            with watching_power() as watts:
                level = ("--level", "burn-in", "--duration", str(seconds))
                tools.output_of(gpuvet, "run", *level, "--only", check, "--output", output)
            ours = json.loads(output.read_text())["checks"][-1]
            verifying = ours["details"]["verification_percent"]
            # Over the whole time, with the pauses between batches.
            rate = ours["metrics"][0]["value"] * ours["details"]["busy_percent"] / 100
            figures[check].append((rate, watts_under_load(watts), verifying))
    rows = [
        [name, *(" ".join(f"{each:.1f}" for each in column) for column in zip(*runs, strict=True))]
        for name, runs in figures.items()
    ]
    return tables.table(["Load", "TFLOP/s", "W", "Verifying, % of the time"], rows).replace(
        "nan", ""
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the last result is kept")
    parser.add_argument(
        "--gpuvet", type=Path, default=Path(__file__).parents[2] / "build/bin/gpuvet"
    )
    parser.add_argument("--seconds", type=int, default=15, help="of each run")
    parser.add_argument("--pairs", type=int, default=2)
    options = parser.parse_args()
    tools.show_only_first_gpu()
    found = tools.installed("gpu_burn")
    if not found:
        parser.error("gpu_burn is not on PATH")
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        print(compare(options.gpuvet, found[0], options.folder, options.seconds, options.pairs))
    except (tools.PeerError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
