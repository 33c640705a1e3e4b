# Sorts a support ticket, drafts a reply, and pages someone if it is urgent.
name: support

inputs:
  - {name: ticket, type: string, required: true}

providers:
  main:
    type: openai-compatible
    baseUrl: ${env.MODEL_URL}
    model: scripted
    price: {input: 1, output: 5}

tools:
  lookup_order:
    uses: core/value
    description: Look up an order by its number.
    parameters:
      - {name: id, type: string, required: true}
    with:
      value: {charges: 2, euros: 49.9}
  issue_refund:
    uses: core/value
    approval: required
    with:
      value: paid

nodes:
  triage:
    uses: ai/agent
    with:
      input: ${inputs.ticket}
      stream: true
      outputSchema:
        - {name: summary, type: string, required: true}
        - {name: priority, type: string, required: true, enum: [low, high]}   # for the pager
        - {name: refund, type: float, required: true}
  reply:
    uses: ai/chat
    with:
      input: >-
        Write a short reply about this:
        ${triage.output.summary}
      stream: true
      outputSchema:
        - {name: subject, type: string, required: true}
        - {name: body, type: string, required: true}
  escalate:
    uses: core/value
    when:
      triage.output.priority: high
    with:
      value: ${triage.output.refund}

outputs:
  email: ${reply.output}
  owed: ${escalate.value}
