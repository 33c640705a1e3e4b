# The charger diagnosis again, with tools that call an HTTP API. The folder api/ stands in for one:
#
#   python3 -m http.server 8700 --bind 127.0.0.1 --directory examples/charger-http/api &
#   export TENON_PROVIDER=anthropic TENON_MODEL=claude-haiku-4-5 CHARGER_API=http://127.0.0.1:8700
#   tenon run examples/charger-http/pipeline.yaml --set complaint="CP-7 keeps going offline"
name: charger-http

inputs:
  - {name: complaint, type: string, required: true}

providers:
  default:
    type: ${env.TENON_PROVIDER}
    model: ${env.TENON_MODEL}
    baseUrl: ${env.TENON_BASE_URL ?? null}

# The model gives `id` and nothing else. Whatever it gives stays one part of the URL's path.
tools:
  get_events:
    uses: http/request
    description: Get a charger's recent events.
    parameters:
      - {name: id, type: string, required: true, description: "The charger, such as CP-1"}
    with:
      url: ${env.CHARGER_API}/chargers/${args.id}/events.json
  get_sensors:
    uses: http/request
    description: Get a charger's sensor readings.
    parameters:
      - {name: id, type: string, required: true, description: "The charger, such as CP-1"}
    with:
      url: ${env.CHARGER_API}/chargers/${args.id}/sensors.json

nodes:
  diagnose:
    uses: ai/agent
    with:
      systemPrompt: You diagnose EV chargers. Read the events and the sensors before you answer.
      input: ${inputs.complaint}
      outputSchema:
        - {name: errorCode, type: string, required: true, description: As written in the events}
        - {name: cause, type: string, required: true, enum: [grid, network, overheating, wiring]}
        - {name: sendTechnician, type: bool, required: true}
        - {name: action, type: string, required: true, description: The repair in one sentence}

outputs:
  diagnosis: ${diagnose.output}
