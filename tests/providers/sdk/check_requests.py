#!/usr/bin/env python3
"""Runs tenon against a scripted model, and checks every request against the providers' SDKs.

Usage: pip install -r requirements.txt; check_requests.py PATH_TO_TENON
"""

import itertools
import json
import subprocess
import sys
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

from published import request_faults

Json = dict[str, Any]
# What the model does in a turn: calls of (tool, arguments), or text.
Turn = list[tuple[str, Json]] | str

# Type, protocol, model, and the providerOptions that switch thinking on.
PROVIDERS: list[tuple[str, str, str, Json]] = [
    ("openai", "openai-compatible", "gpt-5.2", {"reasoning_effort": "low"}),
    ("openai-compatible", "openai-compatible", "any", {"reasoning_effort": "low"}),
    ("openai", "openai-responses", "gpt-5.2", {"reasoning": {"effort": "low"}}),
    (
        "anthropic",
        "anthropic",
        "claude-sonnet-4-5",
        {"thinking": {"type": "enabled", "budget_tokens": 1024}},
    ),
    ("anthropic", "anthropic", "claude-opus-5-5", {"thinking": {"type": "adaptive"}}),
    *(
        ("gemini", "gemini", model, {"generationConfig": {"thinkingConfig": thinking}})
        for model, thinking in [
            ("gemini-2.5-flash", {"thinkingBudget": 512}),
            ("gemini-3-pro", {"thinkingLevel": "LOW"}),
        ]
    ),
]

GOOD, BAD = {"count": 3}, {"count": "several"}
LOOK: Turn = [("look", {"at": "a"}), ("look", {"at": 7.5, "and": []}), ("no_such_tool", {})]
FILES = [
    {"data": "iVBORw0KGgo=", "mediaType": "image/png"},
    {"data": "JVBERi0xLjQK", "mediaType": "application/pdf"},
    {"url": "https://files.example/a.png", "mediaType": "image/png"},
]
HISTORY = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hello."}]

# Name, node, more inputs, and the model's turns. A bare object is given in the way it is asked for.
SCENES: list[tuple[str, str, Json, list[Turn | Json]]] = [
    ("first turn", "ai/chat", {"temperature": 0.5, "maxTokens": 2000}, [GOOD]),
    ("history", "ai/chat", {"messages": HISTORY, "systemPrompt": "Count. " * 400}, [GOOD]),
    ("attachments", "ai/chat", {"attachments": FILES}, [GOOD]),
    ("repair", "ai/chat", {}, [BAD, GOOD]),
    ("empty reply", "ai/chat", {}, ["", GOOD]),
    ("tool results", "ai/agent", {"maxRepairs": 2}, [LOOK, BAD, GOOD]),
    ("terminal turn", "ai/agent", {}, [LOOK, "There are three.", GOOD]),
    ("last iteration", "ai/agent", {"maxIterations": 2}, [LOOK, GOOD]),
    ("named tool", "ai/agent", {"toolChoice": "look"}, [LOOK, GOOD]),
    ("required tool", "ai/agent", {"toolChoice": "required"}, [LOOK, GOOD]),
    ("no tool", "ai/agent", {"toolChoice": "none"}, [GOOD]),
]


def reply(protocol: str, turn: Turn, number: int) -> Json:
    """The turn on the wire, after reasoning that has to be sent back."""
    text = turn if isinstance(turn, str) else ""
    calls = [] if isinstance(turn, str) else [(f"c{number}_{i}", *c) for i, c in enumerate(turn)]
    if protocol == "anthropic":
        thought = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
        uses = [{"type": "tool_use", "id": i, "name": n, "input": a} for i, n, a in calls]
        return {"content": [thought, *(uses or [{"type": "text", "text": text}])]}
    if protocol == "gemini":
        parts = [{"functionCall": {"name": n, "args": a}} for _, n, a in calls] or [{"text": text}]
        parts[0] |= {"thoughtSignature": "c2ln"}
        return {"candidates": [{"content": {"parts": parts}, "finishReason": "STOP"}]}
    functions = {i: {"name": n, "arguments": json.dumps(a)} for i, n, a in calls}
    if protocol == "openai-compatible":
        uses = [{"id": i, "type": "function", "function": f} for i, f in functions.items()]
        return {"choices": [{"message": {"content": text, "tool_calls": uses}}]}
    thought = {"type": "reasoning", "id": f"rs_{number}", "summary": [], "encrypted_content": "e"}
    items = [{"type": "function_call", "call_id": i, **f} for i, f in functions.items()] or [
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
    ]
    done = [{"id": f"i{number}_{i}", "status": "completed", **it} for i, it in enumerate(items)]
    return {"status": "completed", "output": [thought, *done]}


class Model(HTTPServer):
    protocol: str
    script: list[Turn | Json]
    requests: list[Json]


class Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        model, text = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        model.requests.append(body := json.loads(text))
        turn = model.script[min(len(model.requests), len(model.script)) - 1]
        if isinstance(turn, dict):
            offered = '"respond"' in json.dumps(body.get("tools"))
            turn = [("respond", turn)] if offered else json.dumps(turn)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply(model.protocol, turn, len(model.requests))).encode())

    def log_message(self, *_: Any) -> None:
        pass


def run(tenon: str, provider: Json, node: str, inputs: Json) -> list[str]:
    schema = [
        {"name": "count", "type": "int", "required": True},
        {"name": "note", "type": "string"},
    ]
    look = {"uses": "core/value", "parameters": [{"name": "at", "type": "string"}]}
    pipeline = {
        "providers": {"main": provider},
        "tools": {"look": look | {"with": {"value": {"seen": 3}}}},
        "nodes": {
            "a": {"uses": node, "with": {"input": "Count.", "outputSchema": schema} | inputs}
        },
        "outputs": {"count": "${a.output.count}"},
    }
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "pipeline.json")).write_text(json.dumps(pipeline))
        done = subprocess.run([tenon, "run", path], capture_output=True, text=True)
    return [] if done.returncode == 0 and json.loads(done.stdout) == GOOD else [done.stderr.strip()]


def main(tenon: str) -> int:
    model = Model(("127.0.0.1", 0), Handler)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    found: dict[str, str] = {}
    checked = 0
    for (kind, protocol, name, thinking), scene, mode, stream, thinks in itertools.product(
        PROVIDERS, SCENES, ["auto", "tool", "native", "prompt"], [False, True], [False, True]
    ):
        title, node, inputs, model.script = scene
        model.protocol, model.requests = protocol, []
        provider = {"type": kind, "protocol": protocol, "model": name, "apiKey": "test-key"}
        provider["baseUrl"] = f"http://127.0.0.1:{model.server_port}/v1"
        more = {"outputMode": mode, "stream": stream, "providerOptions": thinking if thinks else {}}
        faults = run(tenon, provider, node, inputs | more)
        for body in model.requests:
            faults += request_faults(protocol, body)
        checked += len(model.requests)
        for fault in faults:
            found.setdefault(f"{protocol}, {name}: {fault}", f"{title}, {json.dumps(more)}")
    for fault, place in found.items():
        print(f"{fault}\n    first in: {place}")
    print(f"{checked} requests, {len(found)} distinct faults")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
