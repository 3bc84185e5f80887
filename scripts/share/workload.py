"""PyTorch programs to try `gpuvet share` on. Each works for a time, and prints its throughput."""

import sys
import time
from collections.abc import Callable

import torch

Step = Callable[[], object]


def resnet() -> Step:
    """ResNet-50 at batch 1, whose kernels each leave most of the GPU idle."""
    from torchvision.models import resnet50

    model = resnet50().eval().to("cuda", torch.float16, memory_format=torch.channels_last)
    image = torch.randn(1, 3, 224, 224, device="cuda", dtype=torch.float16)
    model(image)
    # As a CUDA graph, so that the GPU and not Python sets the pace.
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model(image)
    return lambda: (graph.replay(), model, image)


def gemm() -> Step:
    """A matrix multiplication that fills the GPU."""
    matrix = torch.randn(8192, 8192, device="cuda", dtype=torch.bfloat16)
    return lambda: matrix @ matrix


def large() -> Step:
    """Holds 30% of the GPU's memory, so that four copies do not fit."""
    held = torch.ones(int(0.3 * torch.cuda.mem_get_info()[1]), device="cuda", dtype=torch.uint8)
    return lambda: held[: 1 << 20].add_(1)


def rate_over(step: Step, seconds: float) -> float:
    steps, start = 0, time.perf_counter()
    while True:
        for _ in range(20):
            step()
        torch.cuda.synchronize()
        steps += 20
        if (elapsed := time.perf_counter() - start) >= seconds:
            return steps / elapsed


def main(name: str, seconds: float) -> None:
    step = {"resnet": resnet, "gemm": gemm, "large": large}[name]()
    rate_over(step, 0)
    # Copies start seconds apart. Only the middle third is timed, when all of them are at work.
    rates = [rate_over(step, seconds / 3) for _ in range(3)]
    print(f"{rates[1]:.1f} items/s")


if __name__ == "__main__":
    with torch.inference_mode():
        main(sys.argv[1], float(sys.argv[2]))
