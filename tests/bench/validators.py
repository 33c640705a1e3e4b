"""Schemas of several shapes, and what it costs each validator to go from text to verdict."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from content import AMOUNT, COUNT, FLAG, TEXT, Json, answer, closed, dumps, prose, schema
from measure import (
    Failure,
    Result,
    Sample,
    Settings,
    cpu_microseconds,
    last_words,
    started,
    take_turns,
)
from programs import VALIDATORS
from workloads import CHAT, LARGE

DOCUMENTS = 10  # the last one is invalid, near its end
BYTES_TIMED = 40_000_000


@dataclass(frozen=True)
class Shape:
    name: str
    about: str
    schema: Json
    document: Callable[[int, bool], Json]  # from its number, and whether it is to be valid


def ref(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def array(items: Json, **more: Json) -> Json:
    return {"type": "array", "items": items, **more}


def matching(pattern: str) -> Json:
    return {**TEXT, "pattern": pattern}


def optional(some: Json) -> Json:
    return {"anyOf": [some, {"type": "null"}]}


INVOICE = {
    **closed(
        number=matching(r"^INV-[0-9]{6}$"),
        issued=matching(r"^[0-9]{4}-[0-9]{2}-[0-9]{2}$"),
        currency={"enum": ["CHF", "EUR", "GBP", "JPY", "USD"]},
        seller=ref("party"),
        buyer=ref("party"),
        lines=array(ref("line"), minItems=1),
    ),
    "$defs": {
        "party": closed(name=TEXT, email=matching(r"^[^@ ]+@[^@ ]+$"), vat=optional(TEXT)),
        "line": closed(
            sku=matching(r"^[A-Z]{3}-[0-9]+$"),
            text={**TEXT, "maxLength": 200},
            quantity=COUNT,
            price=AMOUNT,
            discount=optional({**AMOUNT, "maximum": 1}),
        ),
    },
}


def invoice(n: int, valid: bool) -> Json:
    party = {"name": "Zoë Martin", "email": "zoe@shop.example", "vat": None}
    lines = [
        {
            "sku": f"ART-{n * 100 + i}",
            "text": prose(30 + i),
            "quantity": i + 1,
            "price": i + 0.95,
            "discount": 0.15 if i % 3 else None,
        }
        for i in range(12)
    ]
    lines[-1]["discount"] = 0.5 if valid else 1.5
    head = {"number": f"INV-{n:06d}", "issued": "2025-03-14", "currency": "EUR"}
    return {**head, "seller": party, "buyer": party, "lines": lines}


ACTIONS = ["click", "drag", "hover", "open", "press", "scroll", "select", "type"]
PLAN = array(
    {"oneOf": [closed(action={"const": a}, target=TEXT, **{f"{a}Count": COUNT}) for a in ACTIONS]}
)


def plan(n: int, valid: bool) -> Json:
    steps = [
        {"action": a, "target": f"#form-{n} .field-{i}", f"{a}Count": i}
        for i, a in enumerate(ACTIONS * 6)
    ]
    return steps if valid else [*steps, {"action": "type", "target": "#end"}]


OUTLINE = {
    **ref("section"),
    "$defs": {"section": closed(title=TEXT, page=COUNT, parts=array(ref("section")))},
}


def outline(n: int, valid: bool, depth: int = 5) -> Json:
    parts = [outline(n * 3 + i, valid or i < 2, depth - 1) for i in range(3 if depth else 0)]
    return {"title": f"Section {n}", "page": n if valid or depth else -1, "parts": parts}


ROUTE = closed(
    type={"const": "LineString"},
    coordinates=array(
        array({"type": "number", "minimum": -180, "maximum": 180}, minItems=2, maxItems=3)
    ),
)


def route(n: int, valid: bool) -> Json:
    points = [[round(n - i * 0.013731, 6), round(48 + i * 0.007193, 6)] for i in range(1000)]
    return {"type": "LineString", "coordinates": points if valid else [*points, [0, 180.5]]}


SERVICE = {
    "type": "object",
    "properties": {
        "image": TEXT,
        "public": FLAG,
        "ports": array({**COUNT, "maximum": 65535}, uniqueItems=True),
        "environment": {"type": "object", "additionalProperties": {"type": ["string", "number"]}},
    },
    "patternProperties": {"^x-": TEXT},
    "additionalProperties": False,
    "if": {"properties": {"public": {"const": True}}, "required": ["public"]},
    "then": {"required": ["ports"]},
}
SERVICES = {
    "type": "object",
    "propertyNames": matching("^[a-z][a-z0-9-]*$"),
    "additionalProperties": SERVICE,
}


def services(n: int, valid: bool) -> Json:
    service = {
        "image": f"shop/worker:1.{n}",
        "public": True,
        "ports": [80, 443, 8000 + n],
        "environment": {"MODE": "live", "THREADS": 4, "REGION": "north"},
        "x-team": "depot",
    }
    last = service if valid else {"image": "shop/proxy", "public": True}
    return {**{f"worker-{i}": service for i in range(20)}, "proxy": last}


ARTICLE = closed(title=TEXT, paragraphs=array({**TEXT, "minLength": 1, "maxLength": 5000}))


def article(n: int, valid: bool) -> Json:
    paragraphs = [prose(900 + n + i) for i in range(20)]
    return {"title": f"Report {n}", "paragraphs": paragraphs if valid else [*paragraphs, ""]}


SHAPES = [
    Shape("triage", "the `chat` answer", schema(CHAT), lambda _, valid: answer(CHAT, valid)),
    Shape("catalogue", "the `large` answer", schema(LARGE), lambda _, valid: answer(LARGE, valid)),
    Shape("invoice", "`$ref`, patterns, nullable fields", INVOICE, invoice),
    Shape("plan", "a tagged `oneOf` with 8 branches", PLAN, plan),
    Shape("outline", "a recursive tree, 6 deep", OUTLINE, outline),
    Shape("route", "2,000 bounded decimals", ROUTE, route),
    Shape("services", "maps, `if`, `uniqueItems`", SERVICES, services),
    Shape("article", "long strings with length limits", ARTICLE, article),
]


def measure_shape(shape: Shape, names: list[str], settings: Settings) -> list[Result]:
    verdicts = [n < DOCUMENTS - 1 for n in range(DOCUMENTS)]
    text = "".join(dumps(shape.document(n, valid)) + "\n" for n, valid in enumerate(verdicts))
    passes = BYTES_TIMED // len(text.encode())

    def cost(name: str, count: int) -> float:
        words = [*VALIDATORS[name][1], folder / "schema.json", folder / "documents.jsonl", count]
        with started([*settings.under, *map(str, words)], folder, {}) as process:
            figure = cpu_microseconds(process)
        printed = (folder / "out").read_text().strip()
        if printed != "".join(str(int(valid)) for valid in verdicts):
            raise Failure(f"wrong verdicts {printed}: {last_words(folder)}")
        return figure

    def slope(result: Result) -> Sample:
        low, high = (cost(result.client, passes // 5 + more) for more in (0, passes))
        return Sample((high - low) / passes / DOCUMENTS, sent=len(text.encode()) / DOCUMENTS)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "schema.json").write_text(dumps(shape.schema), "utf-8")
        (folder / "documents.jsonl").write_text(text, "utf-8")
        results = [Result(shape.name, name, "CPU µs") for name in names]
        return take_turns(results, settings.repeats, slope)
