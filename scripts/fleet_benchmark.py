#!/usr/bin/env python3
"""Times `gpuvet fleet` on made-up eight-GPU results, beside Python's json merely loading them.

The results are copies of a real one with scattered figures, laid out as gpuvet writes them.
Ten thousand take 9 GB in the temporary folder. Exits with 1 if a target is missed.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent / "results-schema/examples/h200.json"
GPUS = 8


def template(gpuvet: Path, scratch: Path) -> str:
    """A result of eight GPUs, with @NODE@ where the node's number belongs."""
    result = json.loads(EXAMPLE.read_text())
    result["node"]["hostname"] = "node@NODE@"
    result["run"]["labels"] = {"data": "made up"}
    first = result["gpus"][0]
    result["gpus"] = [
        first | {"index": gpu, "uuid": f"GPU-{gpu:08}-0000-0000-0000-0000000@NODE@"}
        for gpu in range(GPUS)
    ]
    result["checks"] = [
        check | {"gpus": gpus}
        for check in result["checks"]
        for gpus in ([[gpu] for gpu in range(GPUS)] if check["gpus"] else [[]])
    ]
    scratch.write_text(json.dumps(result))
    show = [str(gpuvet), "show", str(scratch), "--format", "json"]
    return subprocess.run(show, check=True, capture_output=True, text=True).stdout


def write_fleet(text: str, folder: Path, nodes: int) -> None:
    folder.mkdir(parents=True)
    chance = random.Random(1)
    parts = re.split(r'(?<="value": )([0-9.]+)', text)
    values = [float(part) for part in parts[1::2]]
    for node in range(nodes):
        parts[1::2] = [f"{value * chance.gauss(1, 0.005):.6g}" for value in values]
        (folder / f"{node:05}.json").write_text("".join(parts).replace("@NODE@", f"{node:05}"))


def time_python(folder: Path) -> float:
    start = time.perf_counter()
    for path in folder.iterdir():
        json.loads(path.read_bytes())
    return time.perf_counter() - start


def time_fleet(gpuvet: Path, folder: Path, nodes: int) -> tuple[float, float]:
    """Seconds, and the peak of resident memory in MiB."""
    with tempfile.TemporaryFile() as report:
        start = time.perf_counter()
        child = subprocess.Popen([gpuvet, "fleet", folder, "--format", "json"], stdout=report)
        usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - start
        child.wait()
        report.seek(0)
        if len(json.load(report)["nodes"]) != nodes:
            sys.exit("gpuvet did not read every result")
    return seconds, usage.ru_maxrss / 1024


def sum_up(nodes: int, runs: list[tuple[float, float]]) -> tuple[float, float]:
    seconds, memory = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"{nodes:,} results: {seconds:.2f} s in {memory:.0f} MiB", flush=True)
    return seconds, memory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet", type=Path, help="the program")
    parser.add_argument("--nodes", type=int, default=1000, help="and then ten times as many")
    parser.add_argument("--rounds", type=int, default=3, help="of which the median counts")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which the results stay for next time"
    )
    options = parser.parse_args()
    gpuvet = options.gpuvet.resolve()
    sizes = (options.nodes, 10 * options.nodes)
    with tempfile.TemporaryDirectory() as scratch:
        text = template(gpuvet, Path(scratch, "template.json"))
        print(f"a result has {len(text) / 1e3:.0f} kB")
        folders = [Path(options.keep or scratch, str(nodes)) for nodes in sizes]
        for folder, nodes in zip(folders, sizes, strict=True):
            if not folder.exists():
                write_fleet(text, folder, nodes)
        os.sync()
        python = statistics.median(time_python(folders[0]) for _ in range(options.rounds))
        print(f"json loads {sizes[0]:,} in {python:.2f} s")
        # By turns, so that a machine whose speed drifts favours neither size.
        rounds = [
            [time_fleet(gpuvet, *each) for each in zip(folders, sizes, strict=True)]
            for _ in range(options.rounds)
        ]
        small, _ = sum_up(sizes[0], [each[0] for each in rounds])
        large, memory = sum_up(sizes[1], [each[1] for each in rounds])
    print(f"fleet over json: {small / python:.2f} (below 1)")
    print(f"ten times the results: {large / small:.1f} times as long (at most 12)")
    return 0 if small < python and large <= 12 * small and memory < 1024 else 1


if __name__ == "__main__":
    sys.exit(main())
