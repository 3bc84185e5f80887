"""Finds, runs and reads the peers. Each gives figures under gpuvet's names, in gpuvet's units."""

import csv
import importlib.util
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

# "check id:metric" to its value.
Figures = dict[str, float]
Checks = dict[str, dict[str, Any]]

TORCH_PRECISIONS = ("tf32", "fp16", "bf16", "fp8")


class PeerError(Exception):
    """A program failed, or printed something unexpected."""


def installed(pattern: str) -> list[Path]:
    """The programs on PATH whose names fit the pattern."""
    folders = (Path(folder) for folder in os.get_exec_path())
    found = {path.resolve() for folder in folders for path in folder.glob(pattern)}
    return sorted(path for path in found if path.is_file() and os.access(path, os.X_OK))


def show_only_first_gpu() -> None:
    """To every program that is started from now on."""
    os.environ["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0").split(",")[0]


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False, timeout=600)
    if done.returncode != 0:
        said = (done.stdout + done.stderr)[-2000:]
        raise PeerError(f"{command[0]} exited with {done.returncode}:\n{said}")
    return done.stdout


def read_babelstream(text: str) -> Figures:
    """From its CSV, which gives each kernel's best time as MB/s in the fifth column."""
    rates = {
        f"bandwidth.device_{row[0].lower()}:rate": float(row[4]) / 1e3
        for row in csv.reader(text.splitlines())
        if row[:1] in (["Copy"], ["Triad"])
    }
    if len(rates) != 2:
        raise PeerError(f"BabelStream printed no Copy and Triad:\n{text}")
    return rates


def babelstream(program: Path, ours: Checks) -> Figures:
    doubles = ours["bandwidth.device_copy"]["parameters"]["array_bytes"] // 8
    return read_babelstream(output_of(program, "--csv", "-n", "20", "-s", str(doubles)))


def read_nvbandwidth(text: str) -> Figures:
    sums = re.findall(r"^SUM (host_to_device|device_to_host)_memcpy_ce ([\d.]+)", text, re.M)
    if len(sums) != 2:
        raise PeerError(f"nvbandwidth printed no sum for each direction:\n{text}")
    return {f"bandwidth.{direction}:rate": float(rate) for direction, rate in sums}


def nvbandwidth(program: Path) -> Figures:
    tests = ("host_to_device_memcpy_ce", "device_to_host_memcpy_ce")
    return read_nvbandwidth(output_of(program, "-t", *tests))


def pytorch(ours: Checks) -> Figures:
    checks = {name: ours.get(f"compute.gemm_{name}", {}) for name in TORCH_PRECISIONS}
    shapes = {name: check["parameters"] for name, check in checks.items() if check.get("metrics")}
    script = Path(__file__).with_name("torch_gemm.py")
    measured = json.loads(output_of(sys.executable, script, json.dumps(shapes)))
    return {
        f"compute.gemm_{name}:{metric}": value
        for name, figures in measured.items()
        for metric, value in figures.items()
    }


def cuda_memtest_seconds(program: Path) -> float:
    """One pass of its test 4, moving inversions with a random pattern, as a whole process."""
    start = time.monotonic()
    output_of(program, "--disable_all", "--enable_test", "4", "--num_passes", "1")
    return time.monotonic() - start
