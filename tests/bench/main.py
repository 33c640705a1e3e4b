"""Measures what a run costs Tenon, its peers and bare libcurl. No real model is called.
docs/performance.md gives the method. Exit status 1: a client gave a wrong result."""

import argparse
import json
import resource
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial

import chart
import report
from measure import Result, Settings, measure
from programs import CLIENTS, HERE, VALIDATORS, build
from validators import SHAPES, measure_shape
from workloads import SECTIONS

DOCS = HERE.parent.parent / "docs"
BUILD_OF = {n: c.build for n, c in CLIENTS.items()} | {n: v[0] for n, v in VALIDATORS.items()}


@dataclass(frozen=True)
class Task:
    section: str
    name: str
    base: str
    clients: tuple[str, ...]
    run: Callable[[list[str], Settings], list[Result]]


TASKS = [
    *(
        Task(s, w.name, w.base, w.clients, partial(measure, w))
        for s in SECTIONS
        for w in SECTIONS[s]
    ),
    *(Task("validator", s.name, "", tuple(VALIDATORS), partial(measure_shape, s)) for s in SHAPES),
]


def read_arguments() -> argparse.Namespace:
    listing = [f"  {s}: {' '.join(t.name for t in TASKS if t.section == s)}" for s in report.TABLES]
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description=__doc__,
        epilog="\n".join(["sections, and their workloads:", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="sections or workloads; default: all"
    )
    parser.add_argument(
        "--clients", metavar="A,B", default=",".join(BUILD_OF), help=", ".join(BUILD_OF)
    )
    parser.add_argument(
        "--repeats",
        metavar="N",
        type=int,
        default=3,
        help="slopes to take the median of (default 3)",
    )
    parser.add_argument(
        "--under",
        metavar="COMMAND",
        default="",
        help="start each client with this, such as 'perf record -g'",
    )
    parser.add_argument("--json", action="store_true", help="print every sample instead of tables")
    parser.add_argument(
        "--docs", action="store_true", help="also write the sections into docs/performance.md"
    )
    args = parser.parse_args()
    args.names, args.clients = args.names or list(report.TABLES), args.clients.split(",")
    known = {*report.TABLES, *(task.name for task in TASKS)}
    if unknown := (set(args.names) - known) | (set(args.clients) - set(BUILD_OF)):
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    if args.docs and (
        set(args.names) - set(report.TABLES) or set(BUILD_OF) - set(args.clients) or args.under
    ):
        parser.error("--docs takes whole sections, with every client and no --under")
    return args


def choose(names: list[str]) -> list[Task]:
    """A workload brings along the one that it is compared with. A name means its first use."""
    named = [next(t for t in TASKS if t.name == n) for n in names if n not in report.TABLES]
    wanted = {(t.section, name) for t in named for name in (t.name, t.base)}
    return [t for t in TASKS if t.section in names or (t.section, t.name) in wanted]


def main() -> int:
    args = read_arguments()
    plan = [
        (t, names)
        for t in choose(args.names)
        if (names := [c for c in t.clients if c in args.clients])
    ]
    for toolchain in sorted({BUILD_OF[name] for _, names in plan for name in names} - {""}):
        print(f"Building the {toolchain} peers", file=sys.stderr)
        try:
            build(toolchain)
        except subprocess.CalledProcessError:
            sys.exit(f"Could not build the {toolchain} peers; --clients can leave them out.")
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 65536), most_files))

    sections: dict[str, report.Results] = {}
    everything: list[Result] = []
    for task, names in plan:
        print(f"Measuring {task.name}", file=sys.stderr)
        results = task.run(names, Settings(args.repeats, shlex.split(args.under)))
        sections.setdefault(task.section, {})[task.name] = {r.client: r for r in results}
        everything += results

    blocks = {k: v for s, results in sections.items() for k, v in report.TABLES[s](results).items()}
    if args.json:
        print(json.dumps([asdict(r) for r in everything], indent=1, ensure_ascii=False))
    else:
        print(*blocks.values(), sep="\n\n")
    failed = [result for result in everything if result.error]
    for result in failed:
        print(f"{result.workload}, {result.client}: {result.error}", file=sys.stderr)
    if args.docs and not failed:
        report.update_page(DOCS / "performance.md", {**blocks, "machine": report.machine()})
        if "peers" in sections:
            (DOCS / "images/performance.svg").write_text(chart.draw(sections["peers"]), "utf-8")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
