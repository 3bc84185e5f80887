#!/usr/bin/env python3
"""Times `gpuvet history` on made-up weekly results, and takes its peak of memory.

The results are copies of a real standard run with scattered figures. GPU 0 of the first node loses
0.2% of its memory bandwidth each week. 50,000 results of one GPU take 7 GB in the temporary folder.
Exits with 1 above 1 GiB, or if that decline is not the one thing that fails.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parent.parent / "results-schema/examples/h100.json"
DECLINING = "bandwidth.device_read"
WEEKS = 26


def template(gpus: int) -> str:
    """A result with @NODE@ and @DAY@, and with each figure that scatters between two "@@"."""
    result = json.loads(EXAMPLE.read_text())
    result["node"]["hostname"] = "node@NODE@"
    result["run"] |= {"labels": {"data": "made up"}, "started": "@DAY@T03:00:00Z"}
    result["run"]["expected_gpus"] = result["policy"]["gpu_count"] = gpus
    first = result["gpus"][0]
    result["gpus"] = [
        first | {"index": gpu, "uuid": f"GPU-{gpu:03}@NODE@-0000-0000-0000-000000000000"}
        for gpu in range(gpus)
    ]
    for gpu in result["gpus"][1:]:
        gpu["pci_bus_id"] = f"0000:{gpu['index']:02x}:00.0"
    for check in result["checks"]:
        for metric in check.get("metrics", []):
            if metric["unit"] in ("GB/s", "TFLOP/s"):
                metric["value"] = f"@@{check['id']} {metric['value']}@@"
    result["checks"] = [
        check | {"gpus": on}
        for check in result["checks"]
        for on in ([[gpu] for gpu in range(gpus)] if check["gpus"] else [[]])
    ]
    return json.dumps(result, separators=(",", ":"))


def write_results(folder: Path, results: int, gpus: int) -> None:
    chance = random.Random(1)
    parts = re.split(r'"@@|@@"', template(gpus))
    checks, values = zip(*(part.split() for part in parts[1::2]), strict=True)
    for number in range(results):
        node, week = divmod(number, WEEKS)
        figures = [float(value) * chance.gauss(1, 0.001) for value in values]
        if node == 0:
            figures[checks.index(DECLINING)] *= 1 - 0.002 * week
        parts[1::2] = [f"{figure:.6g}" for figure in figures]
        day = str(date(2027, 1, 4) + timedelta(weeks=week))
        path = folder / f"node{node:05}" / f"{day}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(parts).replace("@NODE@", f"{node:05}").replace("@DAY@", day))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gpuvet", type=Path, help="the program")
    parser.add_argument("--results", type=int, default=50_000, help=f"{WEEKS} for each node")
    parser.add_argument("--gpus", type=int, default=1, help="in each node")
    parser.add_argument(
        "--keep", type=Path, help="a folder in which the results stay for next time"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
        folder = options.keep or Path(scratch, "results")
        if not folder.exists():
            write_results(folder, options.results, options.gpus)
        start = time.perf_counter()
        command = [options.gpuvet.resolve(), "history", folder, "--format", "json"]
        child = subprocess.Popen(command, stdout=output)
        usage = os.wait4(child.pid, 0)[2]
        seconds = time.perf_counter() - start
        child.wait()
        output.seek(0)
        report = json.load(output)
    memory = usage.ru_maxrss / 1024
    print(
        f"{report['results']:,} results of {len(report['gpus']):,} GPUs: {seconds:.1f} s,"
        f" {usage.ru_utime + usage.ru_stime:.1f} s of CPU, {memory:.0f} MiB"
    )
    failures = [
        (each["code"], each["hostname"])
        for each in report["findings"]
        if each["severity"] == "fail" and each["code"].startswith("history.")
    ]
    print(f"failing trends: {failures}")
    return 0 if memory < 1024 and failures == [("history.decline", "node00000")] else 1


if __name__ == "__main__":
    sys.exit(main())
