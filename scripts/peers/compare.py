#!/usr/bin/env python3
"""Runs gpuvet by turns with the peers that are installed, and prints ratios and spreads.

It looks on PATH for BabelStream (cuda-stream*), nvbandwidth and cuda_memtest, and in this
Python for PyTorch. It builds nothing. All of them are shown one GPU.
"""

import argparse
import json
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path

import tables
import tools
from tools import Checks, Figures

SUITES = "bandwidth.*,memory.*,compute.*"


def run_gpuvet(program: Path, output: Path, *options: str) -> tuple[Checks, float]:
    """Its checks by id, and the seconds of the whole process."""
    start = time.monotonic()
    tools.output_of(program, "run", "--output", output, *options)
    seconds = time.monotonic() - start
    return {check["id"]: check for check in json.loads(output.read_text())["checks"]}, seconds


def figures_of(checks: Checks, key: str) -> Figures:
    return {
        f"{check_id}:{metric['name']}": metric[key]
        for check_id, check in checks.items()
        for metric in check["metrics"]
        if key in metric
    }


def run_paired_peers(checks: Checks, peers: dict[str, list[Figures]]) -> None:
    memcpy = figures_of(checks, "value")["bandwidth.device_memcpy:rate"]
    peers["cudaMemcpyAsync"].append({"bandwidth.device_copy:rate": memcpy})
    for program in tools.installed("cuda-stream*"):
        peers[program.name].append(tools.babelstream(program, checks))
    if tools.has_torch():
        peers["PyTorch"].append(tools.pytorch(checks))


def seconds_text(seconds: list[float]) -> str:
    return f"median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s"


def compare(program: Path, folder: Path, runs: int, pairs: int) -> None:
    ours: list[Figures] = []
    peers: dict[str, list[Figures]] = defaultdict(list)
    standard_seconds = []
    checks: Checks = {}
    for number in range(1, runs + 1):
        print(f"run {number} of {runs}", file=sys.stderr, flush=True)
        checks, seconds = run_gpuvet(program, folder / f"standard-{number}.json", "--only", SUITES)
        ours.append(figures_of(checks, "value"))
        standard_seconds.append(seconds)
        for nvbandwidth in tools.installed("nvbandwidth")[:1]:
            peers["nvbandwidth"].append(tools.nvbandwidth(nvbandwidth))
        if number <= pairs:
            run_paired_peers(checks, peers)
        (folder / "peers.json").write_text(json.dumps(peers))

    print(tables.ratios(ours, peers, pairs))
    print(tables.spreads(ours, figures_of(checks, "peak"), peers["nvbandwidth"]))
    print(f"{SUITES} at the standard level: {seconds_text(standard_seconds)}", flush=True)
    quick_seconds = [
        run_gpuvet(program, folder / f"quick-{number}.json", "--level", "quick")[1]
        for number in range(1, pairs + 1)
    ]
    print(f"the quick level: {seconds_text(quick_seconds)}", flush=True)
    for memtest in tools.installed("cuda_memtest")[:1]:
        print(f"cuda_memtest, test 4: {tools.cuda_memtest_seconds(memtest):.1f} s")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the results of the runs are kept")
    parser.add_argument(
        "--gpuvet", type=Path, default=Path(__file__).parents[2] / "build/bin/gpuvet"
    )
    parser.add_argument("--runs", type=int, default=10, help="for the spreads")
    parser.add_argument("--pairs", type=int, default=5, help="for the ratios")
    options = parser.parse_args()
    if not 1 <= options.pairs <= options.runs:
        parser.error("--pairs must be from 1 to --runs")

    tools.show_only_first_gpu()
    for name in ("cuda-stream*", "nvbandwidth", "cuda_memtest"):
        if not tools.installed(name):
            print(f"{name} is not on PATH, and is left out", file=sys.stderr)
    if not tools.has_torch():
        print("PyTorch is not installed, and is left out", file=sys.stderr)
    try:
        options.folder.mkdir(parents=True, exist_ok=True)
        compare(options.gpuvet, options.folder, options.runs, options.pairs)
    except (tools.PeerError, OSError) as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
