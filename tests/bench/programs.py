"""The programs under test: how each is built, and the command that starts it on a job."""

import json
import os
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from content import Json, dumps, inputs, spec
from provider import Provider
from workloads import Workload

HERE = Path(__file__).resolve().parent
# scripts/bench sets both.
BUILD = Path(os.environ["BENCH_BUILD"]).resolve()
CACHE = Path(os.environ["BENCH_CACHE"]).resolve()

# Shell lines, run in this folder. Each is quick when there is nothing to do.
BUILDS = {
    "js": "npm install --silent --ignore-scripts --no-audit --no-fund",
    "rust": "cargo build --quiet --release --locked --manifest-path clients/rust/Cargo.toml"
    ' --target-dir "$BENCH_CACHE/rust/target"',
    "go": 'go build -C clients/eino -buildvcs=false -o "$BENCH_CACHE/eino"',
    "python": 'python3 -m venv "$BENCH_CACHE/python" && "$BENCH_CACHE/python/bin/pip" install'
    " --quiet --disable-pip-version-check -r clients/python/requirements.txt",
}


def build(name: str) -> None:
    subprocess.run(BUILDS[name], shell=True, cwd=HERE, check=True, stdout=2)


@dataclass(frozen=True)
class Job:
    """One start of one client."""

    workload: Workload
    rows: list[int]
    concurrency: int
    provider: Provider
    scratch: Path

    @property
    def spec(self) -> Json:
        return spec(self.workload, self.provider.base_url)

    def write(self, name: str, *values: Json) -> str:
        (self.scratch / name).write_text("".join(dumps(v) + "\n" for v in values), "utf-8")
        return str(self.scratch / name)

    def write_rows(self) -> str:
        return self.write("rows.jsonl", *(inputs(self.workload, row) for row in self.rows))


def peer(*program: str | Path) -> Callable[[Job], list[str]]:
    return lambda job: [
        *map(str, program),
        job.write("spec.json", job.spec),
        job.write_rows(),
        str(job.concurrency),
    ]


def node_setup(job: Job) -> Json:
    """The AI node and its provider, for a pipeline and for the embedding API alike."""
    w, given = job.workload, job.spec
    settings = {"systemPrompt": given["system"], "outputSchema": given["schema"]}
    if w.deltas:
        settings["stream"] = True
    if w.deltas and w.protocol == "gemini":
        settings["outputMode"] = "native"  # Gemini streams text, but not a call's arguments
    if w.turns:
        settings["maxIterations"] = given["maxSteps"]
    provider = {
        "type": w.protocol,
        "baseUrl": given["baseUrl"],
        "apiKey": "bench-key",
        "model": given["model"],
        "maxConcurrency": job.concurrency,
    }
    return {"type": "ai/agent" if w.turns else "ai/chat", "inputs": settings, "provider": provider}


def pipeline(job: Job) -> Json:
    w, given, setup = job.workload, job.spec, node_setup(job)
    ask = {**setup["inputs"], "input": "${inputs.ticket}"}
    nodes, answer = {"ask": {"uses": setup["type"], "with": ask}}, "${ask.output}"
    file: Json = {
        "name": "bench",
        "inputs": [{"name": "ticket", "type": "string", "required": True}],
        "providers": {"main": setup["provider"]},
        "nodes": nodes,
    }
    if w.late_schema:
        file["inputs"].append({"name": "schema", "type": "object", "required": True})
        ask["outputSchema"] = "${inputs.schema}"
    if w.mcp:
        server = [str(HERE / "servers/mcp.mjs"), job.write("spec.json", given)]
        file["mcpServers"] = {"shop": {"command": "node", "args": server}}
        ask["allowedTools"] = ["shop__*"]
    elif w.turns:
        lookup = {
            "uses": "core/value",
            "with": {"value": {"id": "${args.id}", "text": given["toolText"]}},
        }
        file["tools"] = {tool.pop("name"): {**lookup, **tool} for tool in given["tools"]}
    for i in range(w.chain):
        nodes[f"link{i}"] = {"uses": "core/value", "with": {"value": answer}}
        answer = f"${{link{i}.value}}"
    if w.for_each:
        nodes["each"] = {
            "uses": "core/value",
            "forEach": "${ask.output.records}",
            "with": {"value": "${item}"},
        }
        answer = {"ticket": "${ask.output.ticket}", "records": "${each.value}"}
    return {**file, "outputs": {"answer": answer}}


def tenon(job: Job) -> list[str]:
    command = [str(BUILD / "bin/tenon"), "batch", job.write("pipeline.json", pipeline(job))]
    command += ["--rows", job.write_rows(), "--concurrency", str(job.concurrency)]
    if job.workload.deltas:
        command.append("--events")
    if job.workload.journal:
        command += ["--journal", str(job.scratch / "journal")]
    return command


def serve(job: Job) -> list[str]:
    job.write("pipeline.json", pipeline(job))
    return [str(BUILD / "bin/tenon"), "serve", "--port", "0", str(job.scratch)]


def post_runs(job: Job, address: str) -> None:
    """Starts each row through the HTTP API, on a connection of its own, and writes its ending."""
    url = urlsplit(address)
    token = url.fragment.removeprefix("token=")
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post(row: int) -> Json:
        body = dumps({"path": "pipeline.json", "inputs": inputs(job.workload, row)})
        with closing(HTTPConnection(url.netloc)) as connection:
            connection.request("POST", "/api/runs", body.encode(), headers)
            last_event = connection.getresponse().read().rpartition(b"data:")[2]
        return {"row": row, **json.loads(last_event)["report"]}

    with ThreadPoolExecutor(job.concurrency) as pool:
        job.write("out", *pool.map(post, job.rows))


def embed(job: Job) -> list[str]:
    tools = [{**tool, "parameters": dumps(tool["parameters"])} for tool in job.spec["tools"]]
    setup = {**node_setup(job), "tools": tools, "toolText": job.spec["toolText"]}
    rows = ({"input": inputs(job.workload, row)["ticket"]} for row in job.rows)
    files = [job.write("setup.json", setup), job.write("rows.jsonl", *rows)]
    return [str(BUILD / "bench/embed"), *files, str(job.concurrency)]


def floor(job: Job) -> list[str]:
    """Holds the conversation once, and hands the floor each request and its reply's length."""
    given, path = job.spec, "/chat/completions"
    respond = {
        "name": "respond",
        "description": "Give the final answer.",
        "parameters": given["schema"],
    }
    messages = [
        {"role": "system", "content": given["system"]},
        {"role": "user", "content": inputs(job.workload, 1)["ticket"]},
    ]
    body = {
        "model": given["model"],
        "messages": messages,
        "tool_choice": "required",
        "stream": given["stream"],
        "tools": [{"type": "function", "function": f} for f in [*given["tools"], respond]],
    }
    command = [
        str(BUILD / "bench/floor"),
        given["baseUrl"] + path,
        str(len(job.rows)),
        str(job.concurrency),
    ]
    job.provider.reset(together=1)
    while True:
        reply = job.provider.request(path, dumps(body).encode())
        command += [job.write(f"body-{len(messages)}.json", body), str(len(reply))]
        if b'"name":"respond"' in reply:
            return command
        message = json.loads(reply)["choices"][0]["message"]
        call = message["tool_calls"][0]
        value = {"id": json.loads(call["function"]["arguments"])["id"], "text": given["toolText"]}
        result = {"role": "tool", "tool_call_id": call["id"], "content": dumps({"value": value})}
        messages += [message, result]


@dataclass(frozen=True)
class Client:
    command: Callable[[Job], list[str]]
    build: str = ""  # a key of BUILDS; scripts/bench builds the C programs
    # What divides a workload's run counts, to keep a slow client's turn short.
    thinning: dict[str, int] = field(default_factory=dict)
    every_partial: bool = True  # it reports each step of a stream, and not one every 100 ms
    # For a server: gives it the job, at the address that it prints.
    drive: Callable[[Job, str], None] | None = None


RUST = CACHE / "rust/target/release"
CLIENTS = {
    "tenon": Client(tenon),
    "embed": Client(embed),
    "serve": Client(serve, drive=post_runs),
    "floor": Client(floor),
    "rig": Client(peer(RUST / "rig"), "rust", {"long": 2, "stream": 2}),
    "eino": Client(peer(CACHE / "eino"), "go", {"long": 2, "stream": 2}),
    "ai-sdk": Client(
        peer("node", HERE / "clients/js/ai-sdk.mjs"), "js", {"agent": 2, "long": 4, "stream": 12}
    ),
    "pydantic-ai": Client(
        peer(CACHE / "python/bin/python", HERE / "clients/python/client.py"),
        "python",
        {"chat": 12, "agent": 12, "long": 8, "large": 4, "stream": 16, "drip": 2, "idle": 4},
        every_partial=False,
    ),
}

# Each is started as PROGRAM SCHEMA DOCUMENTS PASSES.
VALIDATORS = {
    "tenon": ("", [BUILD / "bench/validate"]),
    "jsonschema": ("rust", [RUST / "jsonschema"]),
    "ajv": ("js", ["node", HERE / "clients/js/ajv.mjs"]),
}
