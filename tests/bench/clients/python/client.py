"""pydantic-ai as a peer: client.py SPEC ROWS CONCURRENCY. The agent is built once."""

import asyncio
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from httpx2 import Limits
from openai import AsyncOpenAI, DefaultAioHttpClient
from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt
from pydantic_ai import Agent, AgentRunError, Tool
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


class Closed(BaseModel, extra="forbid"):
    pass


class Customer(Closed):
    name: str
    email: str
    orders: NonNegativeInt


class Triage(Closed):
    ticket: str
    priority: Literal["low", "normal", "high"]
    refund: NonNegativeFloat
    escalate: bool
    tags: list[str]
    customer: Customer


class Record(Closed):
    id: NonNegativeInt
    name: str = Field(min_length=1)
    kind: Literal["book", "garden", "kitchen", "toy"]
    price: NonNegativeFloat
    inStock: bool
    tags: list[str]
    note: str


class Catalogue(Closed):
    ticket: str
    records: list[Record]


def build(spec: dict[str, Any], client: AsyncOpenAI) -> Agent[None, Any]:
    async def lookup(id: str, limit: int) -> dict[str, Any]:
        return {"value": {"id": id, "text": spec["toolText"]}}

    return Agent(
        OpenAIChatModel(spec["model"], provider=OpenAIProvider(openai_client=client)),
        instructions=spec["system"],
        output_type=Triage if spec["shape"] == "triage" else Catalogue,
        tools=[Tool(lookup, name=t["name"], description=t["description"]) for t in spec["tools"]],
    )


async def run(agent: Agent[None, Any], prompt: str, streamed: bool) -> str:
    partials = 0
    if streamed:
        async with agent.run_stream(prompt) as result:
            async for _ in result.stream_output():
                partials += 1
            answer = await result.get_output()
    else:
        answer = (await agent.run(prompt)).output
    return f'"success","outputs":{{"answer":{answer.model_dump_json()},"partials":{partials}}}'


async def work(agent: Agent[None, Any], rows: Iterator[tuple[int, str]], streamed: bool) -> None:
    for number, row in rows:
        try:
            ending = await run(agent, json.loads(row)["ticket"], streamed)
        except (AgentRunError, ValueError) as error:
            ending = f'"error","error":{json.dumps(str(error))}'
        print(f'{{"row":{number},"status":{ending}}}', flush=True)


async def main(spec_path: str, rows_path: str, concurrency: str) -> None:
    spec, workers = json.loads(Path(spec_path).read_bytes()), int(concurrency)
    rows = enumerate(Path(rows_path).read_text(encoding="utf-8").splitlines(), 1)
    # aiohttp is what the OpenAI library advises for many requests at once.
    http = DefaultAioHttpClient(limits=Limits(max_connections=workers))
    async with AsyncOpenAI(base_url=spec["baseUrl"], api_key="bench", http_client=http) as client:
        agent = build(spec, client)
        await asyncio.gather(*(work(agent, rows, spec["stream"]) for _ in range(workers)))


asyncio.run(main(*sys.argv[1:]))
