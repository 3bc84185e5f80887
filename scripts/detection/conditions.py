"""Real conditions under which a GPU cannot be judged. As a program, it is the neighbour."""

import ctypes
import os
import select
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

Environment = dict[str, str]


@contextmanager
def neighbour(role: str) -> Iterator[Environment]:
    """It ends when its input closes, so it cannot outlive this process."""
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, __file__, role], stdin=pipe, stdout=pipe) as process:
        if process.stdout is None or not process.stdout.readline():
            raise OSError("the neighbour could not use the GPU")
        yield dict(os.environ)


def busy_neighbour() -> AbstractContextManager[Environment]:
    return neighbour("busy")


def memory_taken() -> AbstractContextManager[Environment]:
    return neighbour("idle")


@contextmanager
def mps_cap() -> Iterator[Environment]:
    """A private daemon, which other users of the GPU do not see."""
    with tempfile.TemporaryDirectory() as folder:
        env = os.environ | {"CUDA_MPS_PIPE_DIRECTORY": folder, "CUDA_MPS_LOG_DIRECTORY": folder}
        subprocess.run(["nvidia-cuda-mps-control", "-d"], env=env, check=True)
        try:
            yield env | {"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE": "50"}
        finally:
            subprocess.run(["nvidia-cuda-mps-control"], input=b"quit\n", env=env, check=True)


@dataclass(frozen=True)
class Condition:
    name: str
    hold: Callable[[], AbstractContextManager[Environment]]
    options: tuple[str, ...]
    # Any of these names it.
    codes: tuple[str, ...]


QUICK = ("--level", "quick")
ALL = (
    Condition("A busy neighbour", busy_neighbour, QUICK, ("gpu.busy",)),
    Condition("90% of the memory taken", memory_taken, QUICK, ("memory.too_little", "gpu.busy")),
    Condition("An MPS cap of 50%", mps_cap, ("--only", "compute.sm_*,*.gemm_bf16"), ("sm.capped",)),
)


def be_neighbour(is_busy: bool) -> None:
    driver = ctypes.CDLL("libcuda.so.1")

    def call(name: str, *arguments: object) -> None:
        if code := getattr(driver, name)(*arguments):
            raise OSError(f"{name} gave error {code}")

    context, address = ctypes.c_void_p(), ctypes.c_uint64()
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    call("cuInit", 0)
    call("cuCtxCreate_v2", ctypes.byref(context), 0, 0)
    call("cuMemGetInfo_v2", ctypes.byref(free), ctypes.byref(total))
    size = ctypes.c_size_t(free.value // 100 * (5 if is_busy else 90))
    call("cuMemAlloc_v2", ctypes.byref(address), size)
    print("ready", flush=True)
    while not select.select([sys.stdin], [], [], 0 if is_busy else None)[0]:
        for _ in range(50):
            call("cuMemsetD8_v2", address, 1, size)
        call("cuCtxSynchronize")


if __name__ == "__main__":
    be_neighbour(sys.argv[1] == "busy")
