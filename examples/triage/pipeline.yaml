# Sorts a support ticket, takes one of three branches on the typed answer, and merges them again.
#
#   export TENON_PROVIDER=anthropic TENON_MODEL=claude-haiku-4-5
#   tenon run examples/triage/pipeline.yaml --set ticket="I was charged twice for order 1182"
#   tenon batch examples/triage/pipeline.yaml --rows examples/triage/tickets.jsonl
name: triage

inputs:
  - {name: ticket, type: string, required: true}

providers:
  default:
    type: ${env.TENON_PROVIDER}
    model: ${env.TENON_MODEL}
    baseUrl: ${env.TENON_BASE_URL ?? null}

nodes:
  classify:
    uses: ai/chat
    with:
      systemPrompt: You sort support tickets.
      input: ${inputs.ticket}
      outputSchema:
        - {name: team, type: string, required: true, enum: [billing, technical, other]}
        - {name: urgent, type: bool, required: true, description: Money is lost or work is stopped}

  # Misspell `team` or `billing` here, and `tenon check` says so.
  billing:
    uses: ai/chat
    when: {classify.output.team: billing}
    with:
      systemPrompt: You work in billing. Reply in two sentences, and promise no refund.
      input: ${inputs.ticket}

  technical:
    uses: ai/chat
    when: {classify.output.team: technical}
    with:
      systemPrompt: You work in technical support. Ask for what you need to reproduce the fault.
      input: ${inputs.ticket}

  # A branch that is not taken is skipped, and `??` takes the first value that is there.
  reply:
    uses: core/value
    with:
      value: ${billing.output ?? technical.output ?? "Thank you. We will be in touch."}

outputs:
  team: ${classify.output.team}
  urgent: ${classify.output.urgent}
  reply: ${reply.value}
