"""The workloads, by the section of the report that they belong to."""

from dataclasses import dataclass, replace
from typing import Any, Literal

PEERS = ("rig", "eino", "ai-sdk", "pydantic-ai")
EVERYONE = ("tenon", "floor", *PEERS)


@dataclass(frozen=True)
class Workload:
    name: str
    about: str
    runs: tuple[int, int]  # the small and the large count
    measure: Literal["cpu", "memory", "start"] = "cpu"
    clients: tuple[str, ...] = ("tenon",)
    base: str = ""  # the workload that it is compared with
    concurrency: int = 64
    together: bool = False  # replies wait until `concurrency` requests are in flight
    protocol: str = "openai-compatible"
    tls: bool = False
    prompt_bytes: int = 1024
    records: int = 0  # 0: the six-field answer
    fields: int = 0  # more fields in the answer
    tools: int = 8  # offered if there are turns
    turns: int = 0
    result_bytes: int = 0
    deltas: int = 0
    drip: bool = False  # a millisecond passes between deltas
    damaged: bool = False  # the answer needs salvage
    late_schema: bool = False  # each row brings its own schema
    chain: int = 0  # nodes that hand the answer on
    for_each: bool = False  # a node runs for each record
    journal: bool = False
    mcp: bool = False


def vary(w: Workload, name: str, about: str, **changes: Any) -> Workload:
    """`w` with a difference, to be compared with it."""
    return replace(w, **{"name": name, "about": about, "base": w.name, **changes})


def tenfold(w: Workload, name: str, about: str, **sizes: int) -> list[Workload]:
    """`w` with these sizes, and with ten times them."""
    usual = vary(w, name, about, base="", concurrency=4, **sizes)
    large = {size: 10 * value for size, value in sizes.items()}
    return [usual, vary(usual, f"{name}-x10", about, runs=(4, max(12, w.runs[1] // 10)), **large)]


CHAT = Workload("chat", "1 KB prompt, six-field nested schema, one call", (1000, 9000))
AGENT = Workload(
    "agent", "8 tools, 3 tool turns with 2 KB results", (256, 2304), turns=3, result_bytes=2048
)
LONG = Workload("long", "24 tool turns with 16 KB results", (64, 160), turns=24, result_bytes=16384)
LARGE = Workload("large", "a 500 KB answer of 2,500 records", (64, 192), records=2500)
STREAM = Workload("stream", "an 8 KB answer in 2,000 deltas", (64, 256), records=40, deltas=2000)
DRIP = Workload(
    "drip",
    "400 deltas, a millisecond apart",
    (32, 96),
    records=8,
    deltas=400,
    drip=True,
    concurrency=32,
)
IDLE = Workload("idle", "5,000 chat runs waiting together", (500, 5000), "memory")
COLD = Workload("cold", "process start to the first result", (1, 1), "start")

PROTOCOLS = {"responses": "openai-responses", "anthropic": "anthropic", "gemini": "gemini"}
H2 = vary(CHAT, "h2-64", "64 in flight", base="", runs=(640, 7040), tls=True, together=True)
FEW = replace(CHAT, runs=(100, 1100))
TOOL = replace(AGENT, runs=(40, 440))

SECTIONS: dict[str, list[Workload]] = {
    "peers": [
        replace(w, clients=EVERYONE) for w in (CHAT, AGENT, LONG, LARGE, STREAM, DRIP, IDLE, COLD)
    ],
    "features": [
        CHAT,
        vary(CHAT, "embed-chat", "through the embedding API", clients=("embed",)),
        vary(CHAT, "http-api", "through `tenon serve`", clients=("serve",), runs=(256, 2304)),
        vary(CHAT, "salvage", "fenced, after prose, with trailing commas", damaged=True),
        vary(CHAT, "late-schema", "a different schema in every row", late_schema=True),
        vary(CHAT, "journal-chat", "with `--journal`", journal=True, runs=(256, 2304)),
        AGENT,
        vary(AGENT, "journal-agent", "with `--journal`", journal=True, runs=(128, 768)),
        vary(AGENT, "mcp", "tools from an MCP server on stdio", mcp=True),
        vary(AGENT, "embed-agent", "embedded, with C functions as tools", clients=("embed",)),
        *(vary(AGENT, f"{n}-agent", f"over `{p}`", protocol=p) for n, p in PROTOCOLS.items()),
        STREAM,
        *(vary(STREAM, f"{n}-stream", f"over `{p}`", protocol=p) for n, p in PROTOCOLS.items()),
    ],
    "connections": [
        H2,
        vary(H2, "h2-1000", "1,000 in flight", concurrency=1000, runs=(1000, 7000)),
        vary(H2, "h2-10000", "10,000 in flight", concurrency=10000, runs=(10000, 30000)),
        Workload("h2-idle", "10,000 waiting", (1000, 10000), "memory", tls=True),
    ],
    "growth": [
        *tenfold(FEW, "prompt", "a prompt of 50 KB", prompt_bytes=50_000),
        *tenfold(FEW, "records", "an answer of 250 records", records=250),
        *tenfold(FEW, "fields", "a schema of 100 more fields", fields=100),
        *tenfold(
            replace(FEW, late_schema=True), "late-fields", "the same, new in every row", fields=100
        ),
        *tenfold(replace(FEW, damaged=True), "salvaged", "100 records to salvage", records=100),
        *tenfold(STREAM, "deltas", "40 records in 2,000 deltas", records=40, deltas=2000),
        *tenfold(TOOL, "tools", "30 tools offered", tools=30),
        *tenfold(TOOL, "results", "tool results of 8 KB", result_bytes=8000),
        *tenfold(replace(TOOL, result_bytes=100), "turns", "8 tool turns", turns=8),
        *tenfold(replace(TOOL, mcp=True), "mcp-results", "MCP results of 8 KB", result_bytes=8000),
        *tenfold(
            replace(TOOL, journal=True, result_bytes=2048),
            "journal-turns",
            "4 tool turns in a journal",
            turns=4,
        ),
        *tenfold(FEW, "nodes", "a chain of 50 nodes", chain=50),
        *tenfold(replace(FEW, for_each=True), "for-each", "`forEach` over 100 items", records=100),
    ],
}
