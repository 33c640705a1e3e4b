"""A host in Python, through ctypes alone: an agent with a Python function as its tool.

Try: python3 agent.py '{"type":"ollama","model":"qwen3"}'
"""

import ctypes
import json
import sys
from collections.abc import Callable
from ctypes import POINTER, Structure, byref, c_bool, c_char, c_char_p, c_size_t, c_uint32, c_void_p
from typing import Any


class Str(Structure):
    _fields_ = [("ptr", POINTER(c_char)), ("len", c_size_t)]

    @classmethod
    def of(cls, text: str) -> "Str":
        data = text.encode()
        return cls(ctypes.create_string_buffer(data), len(data))

    def __str__(self) -> str:
        return ctypes.string_at(self.ptr, self.len).decode()


class Error(Structure):
    _fields_ = [("path", c_char * 256), ("message", c_char * 512)]


class Failure(Structure):
    _fields_ = [("size", c_uint32), ("retryable", c_bool), ("code", c_char_p), ("message", Str)]


ToolFunction = ctypes.CFUNCTYPE(None, c_void_p, Str, c_void_p)


class Tool(Structure):
    _fields_ = [
        ("size", c_uint32),
        ("flags", c_uint32),
        ("name", c_char_p),
        ("description", c_char_p),
        ("parameters", c_char_p),
        ("call", ToolFunction),
        ("cancel", c_void_p),
        ("user", c_void_p),
    ]


class TenonError(Exception):
    pass


lib = ctypes.CDLL("libtenon.so.0")
lib.tenon_run_wait.restype = POINTER(Failure)
lib.tenon_run_output.restype = Str


def check(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last parameter is a tenon_error."""
    err = Error()
    if function(*arguments, byref(err)):
        raise TenonError(f"{err.path.decode()} {err.message.decode()}".strip())


def make(function: Callable[..., int], *arguments: object) -> c_void_p:
    """Calls a function whose first parameter receives what it makes."""
    made = c_void_p()
    check(function, byref(made), *arguments)
    return made


def as_tool(function: Callable[..., object], parameters: list[dict[str, object]]) -> Tool:
    """The result holds the C callback, so keep it for as long as the host."""

    def call(handle: int, arguments: Str, _user: int | None) -> None:
        try:
            result = json.dumps(function(**json.loads(str(arguments))))
        except Exception as error:  # every call must be ended, and the model can try again
            lib.tenon_call_fail(c_void_p(handle), None, Str.of(repr(error)))
        else:
            lib.tenon_call_return(c_void_p(handle), Str.of(result))

    return Tool(
        size=ctypes.sizeof(Tool),
        name=function.__name__.encode(),
        description=(function.__doc__ or "").encode(),
        parameters=json.dumps(parameters).encode(),
        call=ToolFunction(call),
    )


def run_agent(provider: str, tool: Tool, inputs: dict[str, object]) -> Any:
    host = make(lib.tenon_host_new, None)
    try:
        check(lib.tenon_host_load, host, None)
        scope = make(lib.tenon_scope_new, host, None)
        check(lib.tenon_scope_add_provider, scope, b"main", Str.of(provider))
        check(lib.tenon_scope_add_tool, scope, byref(tool))
        node = make(lib.tenon_node_new, scope, b"ai/agent", Str.of(json.dumps(inputs)), None)
        run = make(lib.tenon_run_start, node, Str(), None)
        if failure := lib.tenon_run_wait(run):
            raise TenonError(f"{failure.contents.code.decode()}: {failure.contents.message}")
        return json.loads(str(lib.tenon_run_output(run, b"output")))
    finally:
        lib.tenon_host_free(host)


def count_stock(part: str) -> int:
    """Counts how many of a part are in stock."""
    return {"bolts": 17, "nuts": 240}[part]


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    tool = as_tool(count_stock, [{"name": "part", "type": "string", "required": True}])
    inputs: dict[str, object] = {
        "input": "We need 50 bolts. How many should we order?",
        "outputSchema": [{"name": "order", "type": "int", "required": True}],
    }
    try:
        print(f"order {run_agent(sys.argv[1], tool, inputs)['order']} bolts")
    except TenonError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
