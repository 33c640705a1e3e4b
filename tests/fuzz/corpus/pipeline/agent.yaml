name: seed
inputs:
  - {name: ticket, type: string, required: true}
providers:
  main: {type: anthropic, model: m, apiKey: "${env.TENON_UNSET}", price: {input: 1, output: 0x2}}
tools:
  find:
    uses: http/request
    approval: required
    parameters: &id [{name: id, type: "[]string", required: true}]
    with:
      url: https://shop.example/${args.id[0]}
nodes:
  ask:
    uses: ai/agent
    onError: continue
    with:
      input: >-
        Sort ${inputs.ticket}
      allowedTools: [find]
      outputSchema: *id
  each:
    uses: ./child.yaml
    forEach: ${ask.output.id}
    when:
      ask.output.id: {minItems: 1}
    with: {a: !!int 3}
outputs:
  b: ${each.b ?? ask.error.code}
