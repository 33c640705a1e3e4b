"""Runs clients on a workload, checks what they print, and takes the slope of their cost."""

import json
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import median

from content import BAD_ROW, answer, ticket_id
from programs import CLIENTS, Job
from provider import Provider, serve
from workloads import Workload

UNITS = {"cpu": "CPU µs", "memory": "KB", "start": "wall ms"}
TIME_LIMIT_S = 180
TURN_S = 2  # for each repeat; a peer that has used up its time on a workload sits out


class Failure(Exception):
    """A client gave a wrong result, or none."""


@dataclass(frozen=True)
class Settings:
    repeats: int
    under: list[str]  # a command, such as a profiler, that starts each client


@dataclass
class Sample:
    figure: float  # for the whole process or, as a slope, for one run
    calls: float = 0  # for one run
    sent: float = 0  # bytes for one run
    connections: int = 0  # over TLS


@dataclass
class Result:
    workload: str
    client: str
    unit: str
    samples: list[Sample] = field(default_factory=list)
    error: str = ""

    @property
    def value(self) -> float:
        return median(sample.figure for sample in self.samples)


def take_turns(
    results: list[Result], repeats: int, slope: Callable[[Result], Sample]
) -> list[Result]:
    """The clients alternate, so that a busy spell on the machine falls on all of them."""
    seconds_left = {result.client: float(TURN_S * repeats) for result in results}
    for _ in range(repeats):
        for result in (r for r in results if not r.error and seconds_left[r.client] > 0):
            began = time.monotonic()
            try:
                result.samples.append(slope(result))
            except (Failure, OSError, ValueError, KeyError) as failure:
                result.error = f"{type(failure).__name__}: {failure}"
            if result.client not in ("tenon", "embed", "serve"):
                seconds_left[result.client] -= time.monotonic() - began
    for result in results:
        if not result.error and result.value <= 0:
            result.error = "the slope is not positive: the machine is too busy"
    return results


@contextmanager
def started(
    command: list[str], folder: Path, environment: dict[str, str], piped: bool = False
) -> Iterator[subprocess.Popen[bytes]]:
    """Its output goes to `out` and `err` in the folder."""
    inherited = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
    with (folder / "out").open("wb") as out, (folder / "err").open("wb") as err:
        process = subprocess.Popen(
            command,
            env=inherited | environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE if piped else out,
            stderr=err,
        )
    watchdog = threading.Timer(TIME_LIMIT_S, process.kill)
    watchdog.start()
    try:
        yield process
    finally:
        watchdog.cancel()
        process.kill()
        process.wait()


def cpu_microseconds(process: subprocess.Popen[bytes]) -> float:
    """Waits for the end, and counts the time of the process's threads but not of its children."""
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    # Linux's id for the CPU clock of a process, as clock_getcpuclockid makes it.
    return time.clock_gettime_ns(~process.pid << 3 | 2) / 1e3


def waiting_kb(process: subprocess.Popen[bytes], job: Job) -> float:
    """Peak RSS once every run is waiting. Not rusage, which starts a child at its parent's peak."""
    while process.poll() is None:
        time.sleep(0.05)
        if job.provider.stats()["waiting"] == len(job.rows):
            status = Path(f"/proc/{process.pid}/status").read_text()
            job.provider.release()
            return float(status.split("VmHWM:")[1].split()[0])
    raise Failure(f"never had {len(job.rows)} runs in flight: {last_words(job.scratch)}")


def last_words(folder: Path) -> str:
    return (folder / "err").read_text(errors="replace")[-300:].strip()


def execute(name: str, job: Job, under: list[str]) -> tuple[float, int]:
    """The cost of the whole process, and its exit status."""
    w, client = job.workload, CLIENTS[name]
    command, piped = [*under, *client.command(job)], bool(client.drive) or w.measure == "start"
    never = len(job.rows) + 1
    job.provider.reset(never if w.measure == "memory" else job.concurrency if w.together else 1)
    began = time.perf_counter()
    with started(command, job.scratch, job.provider.environment, piped) as process:
        if client.drive and process.stdout:
            client.drive(job, process.stdout.readline().decode().strip())
            process.terminate()
            figure = cpu_microseconds(process)
        elif process.stdout:
            line = process.stdout.readline()
            figure = (time.perf_counter() - began) * 1e3
            (job.scratch / "out").write_bytes(line)
        else:
            figure = cpu_microseconds(process) if w.measure == "cpu" else waiting_kb(process, job)
        return figure, process.wait()


def verify(name: str, job: Job, status: int) -> None:
    w, expected, seen, partials = job.workload, answer(job.workload), [], 0
    with (job.scratch / "out").open("rb") as out:
        for line in out:
            row = json.loads(line)
            seen.append(row["row"])
            expected["ticket"] = ticket_id(row["row"])
            outputs = row.get("outputs", {})
            if row["status"] != "success" or (name != "floor" and outputs["answer"] != expected):
                raise Failure(f"wrong row: {line[:400].decode(errors='replace').strip()}")
            partials += outputs.get("partials", 0)
    if status or (seen if name == "tenon" else sorted(seen)) != job.rows:
        rows = f"{len(seen)} rows for {len(job.rows)} runs"
        raise Failure(f"exit status {status}, {rows}: {last_words(job.scratch)}")
    if w.deltas and name != "floor":
        partials += (job.scratch / "err").read_bytes().count(b'"partial_output"')
        if partials < len(job.rows) * (w.records if CLIENTS[name].every_partial else 1):
            raise Failure("too few partial results")


@contextmanager
def new_job(w: Workload, rows: list[int], provider: Provider) -> Iterator[Job]:
    concurrency = min(w.concurrency, len(rows)) if w.measure == "cpu" else len(rows)
    with tempfile.TemporaryDirectory() as scratch:
        yield Job(w, rows, concurrency, provider, Path(scratch))


def sample(name: str, w: Workload, runs: int, provider: Provider, under: list[str]) -> Sample:
    with new_job(w, list(range(1, runs + 1)), provider) as job:
        figure, status = execute(name, job, under)
        verify(name, job, status)
    stats = provider.stats()
    if stats["requests"] < runs * (w.turns + 1):
        raise Failure(f"only {stats['requests']} model calls for {runs} runs")
    return Sample(figure, stats["requests"] / runs, stats["bytes"] / runs, stats["connections"])


def check_validation(name: str, w: Workload, provider: Provider) -> None:
    with new_job(w, [BAD_ROW], provider) as job:
        execute(name, job, [])
        printed = (job.scratch / "out").read_bytes()
        if not printed:
            raise Failure(f"no result: {last_words(job.scratch)}")
        if json.loads(printed)["status"] != "error":
            raise Failure("accepted an answer that breaks the schema")


def measure(w: Workload, names: list[str], settings: Settings) -> list[Result]:
    def slope(result: Result) -> Sample:
        name = result.client
        if w.measure == "start":
            return sample(name, w, 1, provider, settings.under)
        if w.measure == "cpu" and name != "floor" and not result.samples:
            check_validation(name, w, provider)
        few, many = (runs // CLIENTS[name].thinning.get(w.name, 1) for runs in w.runs)
        low, high = (sample(name, w, runs, provider, settings.under) for runs in (few, many))
        return replace(high, figure=(high.figure - low.figure) / (many - few))

    repeats = {"cpu": settings.repeats, "memory": 1, "start": settings.repeats + 2}[w.measure]
    with serve(w) as provider:
        return take_turns([Result(w.name, n, UNITS[w.measure]) for n in names], repeats, slope)
