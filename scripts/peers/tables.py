"""The Markdown tables that the comparison prints."""

import statistics
from collections.abc import Sequence

from tools import Figures


def series(runs: Sequence[Figures], name: str) -> list[float]:
    return [run[name] for run in runs if name in run]


def variation_percent(values: Sequence[float]) -> str:
    if len(values) < 2 or statistics.mean(values) == 0:
        return ""
    return f"{100 * statistics.stdev(values) / statistics.mean(values):.2f}%"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def ratios(ours: Sequence[Figures], peers: dict[str, list[Figures]], pairs: int) -> str:
    """Each of our runs is paired with the peer's run that followed it."""
    rows = []
    for peer, runs in peers.items():
        for name in runs[0]:
            mine, theirs = series(ours, name)[:pairs], series(runs, name)[:pairs]
            each = [a / b for a, b in zip(mine, theirs, strict=True)]
            rows.append(
                [
                    name,
                    f"{statistics.median(mine):.1f}",
                    f"{peer} {statistics.median(theirs):.1f}",
                    f"{statistics.median(each):.3f}",
                    " ".join(f"{ratio:.3f}" for ratio in each),
                ]
            )
    return table(["Figure", "Ours", "Peer", "Median ratio", "Each pair"], rows)


def spreads(ours: Sequence[Figures], peaks: Figures, nvbandwidth: Sequence[Figures]) -> str:
    rows = []
    for name in ours[0]:
        values = series(ours, name)
        middle = statistics.median(values)
        rows.append(
            [
                name,
                f"{middle:.1f}",
                f"{100 * middle / peaks[name]:.1f}%" if name in peaks else "",
                variation_percent(values),
                variation_percent(series(nvbandwidth, name)),
            ]
        )
    return table(["Figure", "Median", "Of the limit", "CV", "nvbandwidth's CV"], rows)
