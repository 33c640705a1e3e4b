# Reads one invoice. pipeline.yaml uses this file as a node.
name: invoice

inputs:
  - {name: path, type: string, required: true}

providers:
  default:
    type: ${env.TENON_PROVIDER}
    model: ${env.TENON_MODEL}
    baseUrl: ${env.TENON_BASE_URL ?? null}

nodes:
  text:
    uses: file/read
    with:
      path: ${inputs.path}

  extract:
    uses: ai/chat
    with:
      systemPrompt: Copy the invoice's facts exactly. Tax and totals are not line items.
      input: ${text.content}
      outputSchema:
        - {name: number, type: string, required: true}
        - {name: supplier, type: string, required: true}
        - {name: currency, type: string, required: true, pattern: "^[A-Z]{3}$"}
        - name: items
          type: "[]object"
          required: true
          minItems: 1
          fields:
            - {name: description, type: string, required: true}
            - {name: quantity, type: float, required: true}
            - {name: unitPrice, type: float, required: true}

outputs:
  invoice: ${extract.output}
