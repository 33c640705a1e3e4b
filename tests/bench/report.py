"""Results as Markdown tables, and their place in docs/performance.md."""

import os
import platform
import re
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path

from measure import Result
from validators import SHAPES
from workloads import PEERS, SECTIONS

Results = dict[str, dict[str, Result]]  # by workload, then by client
Row = list[str]

# The most that Tenon should cost, as a multiple of the floor and of the cheapest peer.
FLOOR_TARGETS = {
    "chat": 1.5,
    "agent": 1.5,
    "long": 1.5,
    "large": 15,
    "stream": 6,
    "idle": 1.35,
    "cold": 1.5,
}
PEER_TARGET = 0.5


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def cost(result: Result | None) -> str:
    return "" if not result else "failed" if result.error else number(result.value)


def ratio(
    result: Result | None, others: Iterable[Result | None], target: float | None = None
) -> str:
    """Over the cheapest of the others. A missed target is in bold."""
    values = [other.value for other in others if other and not other.error]
    if not result or result.error or not values:
        return ""
    times = round(result.value / min(values), 2)
    return f"**{times:.2f}**" if target and times > target else f"{times:.2f}"


def traffic(result: Result) -> str:
    return (
        ""
        if result.error
        else f"{result.samples[-1].calls:g} / {number(result.samples[-1].sent / 1024)}"
    )


def table(head: Row, rows: list[Row], text_columns: int) -> str:
    widths = [max(3, *map(len, column)) for column in zip(head, *rows, strict=True)]
    rule = ["-" * (w - 1) + ("-" if i < text_columns else ":") for i, w in enumerate(widths)]

    def line(row: Row) -> str:
        cells = [
            cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        ]
        return f"| {' | '.join(cells)} |"

    return "\n".join(map(line, [head, rule, *rows]))


def only(by_client: dict[str, Result]) -> Result | None:
    return next(iter(by_client.values()), None)


def peer_tables(results: Results) -> dict[str, str]:
    names = list(next(iter(results.values())))
    costs, sent = [], []
    for workload, by in results.items():
        tenon, target = by.get("tenon"), FLOOR_TARGETS.get(workload)
        to_floor = ratio(tenon, [by.get("floor")], target)
        to_peer = ratio(tenon, map(by.get, PEERS), None if workload == "cold" else PEER_TARGET)
        figures = [cost(by[name]) for name in names]
        costs.append([workload, by[names[0]].unit, *figures, to_floor, str(target or ""), to_peer])
        if workload in ("chat", "agent", "long", "large"):
            sent.append([workload, *(traffic(by[name]) for name in names)])
    return {
        "peers": table(["workload", "unit", *names, "÷ floor", "target", "÷ best peer"], costs, 2),
        "traffic": table(["calls / KB sent", *names], sent, 1),
    }


def compared(
    section: str, results: Results, extra: str, cell: Callable[[Result], str]
) -> dict[str, str]:
    rows = []
    for w in SECTIONS[section]:
        if result := only(results.get(w.name, {})):
            times = ratio(result, results.get(w.base, {}).values())
            more = "" if result.error else cell(result)
            rows.append(
                [w.name, w.about, result.unit, cost(result), more, times and f"{times} × {w.base}"]
            )
    return {section: table(["workload", "", "unit", "a run", extra, "ratio"], rows, 3)}


def growth_table(results: Results) -> dict[str, str]:
    rows = []
    for w in SECTIONS["growth"]:
        usual, large = (only(results.get(name, {})) for name in (w.base, w.name))
        if large and w.base:
            both = usual and not usual.error and not large.error
            sent = f"{large.samples[-1].sent / usual.samples[-1].sent:.1f}" if both else ""
            rows.append([w.base, w.about, cost(usual), cost(large), ratio(large, [usual]), sent])
    head = ["workload", "usual size", "CPU µs", "at 10 × the size", "ratio", "ratio of bytes sent"]
    return {"growth": table(head, rows, 2)}


def validator_table(results: Results) -> dict[str, str]:
    names, rows = list(next(iter(results.values()))), []
    for shape in (s for s in SHAPES if s.name in results):
        by = results[shape.name]
        size = next((number(r.samples[0].sent / 1024) for r in by.values() if r.samples), "")
        times = ratio(by.get("tenon"), [by[n] for n in names if n != "tenon"], PEER_TARGET)
        rows.append([shape.name, shape.about, size, *map(cost, by.values()), times])
    return {"validator": table(["schema", "", "KB", *names, "÷ best peer"], rows, 2)}


TABLES: dict[str, Callable[[Results], dict[str, str]]] = {
    "peers": peer_tables,
    "features": lambda r: compared("features", r, "calls / KB sent", traffic),
    "connections": lambda r: compared(
        "connections", r, "connections", lambda x: str(x.samples[-1].connections)
    ),
    "growth": growth_table,
    "validator": validator_table,
}


def machine() -> str:
    def version(*command: str) -> str:
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return re.findall(r"\d+\.\d+[.\d]*", printed)[0]

    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    tools = {
        "GCC": "gcc -dumpfullversion",
        "libcurl": "pkg-config --modversion libcurl",
        "Rust": "rustc -V",
        "Go": "go version",
        "Node": "node -v",
        "Python": "python3 -V",
    }
    versions = ", ".join(f"{name} {version(*line.split())}" for name, line in tools.items())
    processor = model[1] if model else platform.machine()
    return f"Measured on {os.cpu_count()} cores of {processor}, with\n{versions}."


def update_page(page: Path, blocks: dict[str, str]) -> None:
    """Replaces what stands between <!-- NAME --> and <!-- end --> for each block."""
    text = page.read_text("utf-8")
    for name, block in blocks.items():
        before, mark, rest = text.partition(f"<!-- {name} -->\n")
        text = f"{before}{mark}\n{block}\n\n{rest[rest.index('<!-- end -->') :]}"
    page.write_text(text, "utf-8")
