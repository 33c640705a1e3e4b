# An agent finds out why an EV charger keeps dropping out. Run it with scripts/demo.
name: charger

providers:
  default:
    type: ${env.TENON_PROVIDER}
    model: ${env.TENON_MODEL}
    baseUrl: ${env.TENON_BASE_URL ?? null}

tools:
  read_log:
    uses: file/read
    description: Read the charger's event log.
    with:
      path: events.log
  read_sensors:
    uses: core/value
    description: Read the charger's sensors.
    with:
      value: {gridVolts: 230, temperatureC: 84, maxTemperatureC: 70, fanRpm: 0}

nodes:
  diagnose:
    uses: ai/agent
    with:
      systemPrompt: You diagnose EV chargers.
      input: Charger CP-7 keeps going offline. Read its log and its sensors, then say why.
      maxIterations: 3
      outputSchema:
        - {name: errorCode, type: string, required: true, description: As written in the log}
        - {name: cause, type: string, required: true, enum: [grid, network, overheating, wiring]}
        - {name: sendTechnician, type: bool, required: true}
        - {name: action, type: string, required: true, description: The repair in one sentence}

outputs:
  diagnosis: ${diagnose.output}
  usage: ${diagnose.usage}
