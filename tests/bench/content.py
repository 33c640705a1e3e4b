"""What a workload says: its prompts, schemas, tools and answers."""

import json
from functools import cache
from typing import Any

from workloads import Workload

Json = Any
SYSTEM = "You triage support tickets for a shop. Answer in the shape that is asked for."
BAD_ROW = 9_999_999  # the provider breaks the schema for this one
SUBJECTS = ["order", "customer", "parcel", "invoice", "refund", "product", "depot", "policy"]


def dumps(value: Json) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


@cache
def prose(size: int) -> str:
    """About `size` bytes, with the quotes, line ends and accents that real text has."""
    lines = (
        'The parcel left the depot on Monday and was marked "delivered" a day later.\n'
        "Zoë says that nothing came, and that the neighbours have not seen it either.\n"
        "She paid by card, has ordered from us four times, and would like her money back.\n"
    )
    return (lines * (size // len(lines) + 1)).encode()[:size].decode(errors="ignore")


def closed(**fields: Json) -> Json:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


TEXT = {"type": "string"}
TAGS = {"type": "array", "items": TEXT}
COUNT = {"type": "integer", "minimum": 0}
AMOUNT = {"type": "number", "minimum": 0}
FLAG = {"type": "boolean"}
KINDS = ["book", "garden", "kitchen", "toy"]
TRIAGE = {
    "priority": {**TEXT, "enum": ["low", "normal", "high"]},
    "refund": AMOUNT,
    "escalate": FLAG,
    "tags": TAGS,
    "customer": closed(name=TEXT, email=TEXT, orders=COUNT),
}
RECORD = closed(
    id=COUNT,
    name={**TEXT, "minLength": 1},
    kind={**TEXT, "enum": KINDS},
    price=AMOUNT,
    inStock=FLAG,
    tags=TAGS,
    note=TEXT,
)


def ticket_id(row: int) -> str:
    return f"T{row:07d}"


def schema(w: Workload, ticket: Json = TEXT) -> Json:
    fields = {"records": {"type": "array", "items": RECORD}} if w.records else TRIAGE
    return closed(ticket=ticket, **fields, **{f"detail_{i}": TEXT for i in range(w.fields)})


def inputs(w: Workload, row: int) -> Json:
    given = {"ticket": f"{ticket_id(row)} {prose(w.prompt_bytes - 9)}"}
    if w.late_schema:
        given["schema"] = schema(w, {**TEXT, "enum": [ticket_id(row)]})
    return given


def record(i: int) -> Json:
    return {
        "id": i,
        "name": f"Article number {i}",
        "kind": KINDS[i % 4],
        "price": (i * 37 % 9000 * 10 + 5) / 100,
        "inStock": i % 3 > 0,
        "tags": ["new", f"shelf-{i % 50}"],
        "note": "Ships from the northern depot within two working days, boxed by Zoë.",
    }


def answer(w: Workload, valid: bool = True) -> Json:
    """The provider puts the row's own id in `ticket`. An invalid answer has one late fault."""
    if w.records:
        fields = {"records": [record(i) for i in range(w.records)]}
        if not valid:
            fields["records"][-1]["price"] = -1.5
    else:
        customer = {"name": "Zoë Martin", "email": "zoe@shop.example", "orders": 4 if valid else -4}
        fields = {
            "priority": "high",
            "refund": 42.5,
            "escalate": True,
            "tags": ["delivery", "refund"],
            "customer": customer,
        }
    details = {f"detail_{i}": f"Detail number {i}" for i in range(w.fields)}
    return {"ticket": ticket_id(0), **fields, **details}


def tools(w: Workload) -> list[Json]:
    subjects = [SUBJECTS[i % 8] + str(i // 8 or "") for i in range(w.tools if w.turns else 0)]
    return [
        {
            "name": f"lookup_{subject}",
            "description": f"Look up one {subject} by its id and return all that is on file.",
            "parameters": closed(
                id={**TEXT, "description": f"The id of the {subject}"},
                limit={"type": "integer", "description": "The most entries to return"},
            ),
        }
        for subject in subjects
    ]


def spec(w: Workload, base_url: str) -> Json:
    """All that a client needs to know. It does not hold the answer."""
    return {
        "baseUrl": base_url,
        "model": "bench",
        "system": SYSTEM,
        "schema": schema(w),
        "shape": "catalogue" if w.records else "triage",
        "tools": tools(w),
        "toolText": prose(w.result_bytes),
        "maxSteps": w.turns + 4,
        "stream": w.deltas > 0,
    }


def script(w: Workload) -> Json:
    """The provider's part."""

    def said(value: Json) -> str:
        text = dumps(value)
        return f"Here it is:\n```json\n{text.replace('}', ',}')}\n```" if w.damaged else text

    return {
        "answer": said(answer(w)),
        "badAnswer": said(answer(w, valid=False)),
        "badTicket": ticket_id(BAD_ROW),
        "tools": [("shop__" if w.mcp else "") + tool["name"] for tool in tools(w)],
        "turns": w.turns,
        "resultLength": len(prose(w.result_bytes)),
        "deltas": w.deltas,
        "drip": w.drip,
    }
