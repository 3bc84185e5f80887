"""PyTorch's side of the GEMM comparison: gpuvet's shape, data, layout and course.

Takes {"bf16": {"order": 8192, "window_seconds": 2.4}, ...} as its argument, and prints
{"bf16": {"burst": TFLOP/s, "sustained": TFLOP/s}, ...}.
"""

import json
import statistics
import sys
import time

import torch

REST_SECONDS = 0.1
LEAD_IN_SECONDS = 0.2
BURST_PRODUCTS = 10


class Product:
    """One product of operands that are uniform in [-1, 1)."""

    def __init__(self, precision: str, order: int) -> None:
        operand_type, result_type = {
            "tf32": (torch.float32, torch.float32),
            "fp16": (torch.float16, torch.float16),
            "bf16": (torch.bfloat16, torch.bfloat16),
            "fp8": (torch.float8_e4m3fn, torch.bfloat16),
        }[precision]
        self.is_fp8 = precision == "fp8"
        self.a, self.b = (
            (torch.rand(order, order, device="cuda") * 2 - 1).to(operand_type) for _ in range(2)
        )
        self.one = torch.ones((), device="cuda")
        self.result = torch.empty(order, order, device="cuda", dtype=result_type)
        self.multiply()
        self.first = self.result.clone()

    def multiply(self) -> None:
        if self.is_fp8:
            torch._scaled_mm(
                self.a,
                self.b.t(),
                self.one,
                self.one,
                out_dtype=self.result.dtype,
                use_fast_accum=True,
                out=self.result,
            )
        else:
            torch.mm(self.a, self.b.t(), out=self.result)

    def repeat(self, count: int) -> tuple[list[float], float]:
        """The seconds of each product, and the seconds a round with what lies between them."""
        events = [(torch.cuda.Event(True), torch.cuda.Event(True)) for _ in range(count)]
        for start, end in events:
            start.record()
            self.multiply()
            end.record()
            # The traffic of gpuvet's comparison, so that both rest their tensor cores alike.
            self.result.view(torch.int32).bitwise_xor_(self.first.view(torch.int32))
        torch.cuda.synchronize()
        each = [start.elapsed_time(end) / 1e3 for start, end in events]
        return each, events[0][0].elapsed_time(events[-1][1]) / 1e3 / count


def measure(precision: str, order: int, window_seconds: float) -> dict[str, float]:
    product = Product(precision, order)
    product.repeat(1)
    time.sleep(REST_SECONDS)
    burst, round_seconds = product.repeat(BURST_PRODUCTS)
    _, round_seconds = product.repeat(round(LEAD_IN_SECONDS / round_seconds))
    sustained, _ = product.repeat(round(window_seconds / round_seconds))
    teraflop = 2 * order**3 / 1e12
    return {
        "burst": teraflop / statistics.median(burst),
        "sustained": teraflop / statistics.mean(sustained),
    }


def main() -> None:
    torch.backends.cuda.matmul.allow_tf32 = True
    wanted = json.loads(sys.argv[1])
    print(json.dumps({name: measure(name, **shape) for name, shape in wanted.items()}))


if __name__ == "__main__":
    main()
