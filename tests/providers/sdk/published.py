"""Checks a request body against the types that its provider's own SDK publishes."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from anthropic.types import message_create_params as messages
from google.genai import types as genai
from openai.types.chat import completion_create_params as chat
from openai.types.responses import response_create_params as responses
from pydantic import BaseModel, ConfigDict, ValidationError
from typing_extensions import (
    get_type_hints,
    is_typeddict,
)


@cache
def members(kind: type) -> dict[str, Any]:
    return get_type_hints(kind, include_extras=True)


def faults(value: Any, kind: Any, path: str = "") -> Iterator[str]:
    """Unlike pydantic, this refuses unknown keys at every depth and reads iterables at once."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return
    if origin in (Annotated, Required, NotRequired):
        yield from faults(value, arguments[0], path)
    elif origin in (Union, UnionType):
        each = (list(faults(value, option, path)) for option in arguments)
        yield from min(each, key=lambda found: sum(1 + 9 * (" is not " in f) for f in found))
    elif origin is Literal:
        if value not in arguments:
            yield f"{path}: {value!r:.40} is not among {arguments}"
    elif is_typeddict(kind) and isinstance(value, dict):
        for key, member in members(kind).items():
            if key in value:
                yield from faults(value[key], member, f"{path}/{key}")
            elif get_origin(member) is Required:
                yield f"{path}/{key}: missing from {kind.__name__}"
        for key in value.keys() - members(kind).keys():
            yield f"{path}/{key}: unknown to {kind.__name__}"
    elif origin in (dict, Mapping) and isinstance(value, dict):
        for key, item in value.items():
            yield from faults(item, arguments[1], f"{path}/{key}")
    elif origin in (list, Iterable, Sequence) and isinstance(value, list):
        for index, item in enumerate(value):
            yield from faults(item, arguments[0], f"{path}/{index}")
    elif type(value) is not kind and (type(value), kind) != (int, float):
        yield f"{path}: {value!r:.40} is not {getattr(kind, '__name__', kind)}"


class GeminiRequest(BaseModel):
    """The SDK types each member of the body, but builds the body itself by hand."""

    model_config = ConfigDict(extra="forbid")
    contents: list[genai.Content]
    systemInstruction: genai.Content | None = None
    tools: list[genai.Tool] | None = None
    toolConfig: genai.ToolConfig | None = None
    generationConfig: genai.GenerationConfig | None = None


def request_faults(protocol: str, body: dict[str, Any]) -> list[str]:
    if protocol == "gemini":
        try:
            GeminiRequest.model_validate_json(json.dumps(body))
        except ValidationError as error:
            return [f"{found['loc']}: {found['msg']}" for found in error.errors()]
        return []
    if protocol == "anthropic" and "-4-" in body["model"]:
        # The SDK has dropped temperature, which models up to 4.6 still take.
        body = {key: value for key, value in body.items() if key != "temperature"}
    whole, streamed = {
        "openai-compatible": (
            chat.CompletionCreateParamsNonStreaming,
            chat.CompletionCreateParamsStreaming,
        ),
        "openai-responses": (
            responses.ResponseCreateParamsNonStreaming,
            responses.ResponseCreateParamsStreaming,
        ),
        "anthropic": (
            messages.MessageCreateParamsNonStreaming,
            messages.MessageCreateParamsStreaming,
        ),
    }[protocol]
    return list(faults(body, streamed if body.get("stream") else whole))
