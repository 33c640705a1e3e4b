# A lead agent answers a question from a folder of notes. It hands the reading to a sub-agent, which
# has the tools of an MCP server, so the notes never fill the lead's own context. It needs Node.js.
#
#   export TENON_PROVIDER=anthropic TENON_MODEL=claude-haiku-4-5
#   tenon run examples/research/pipeline.yaml --set question="Why do the depot's chargers overheat?"
name: research

inputs:
  - {name: question, type: string, required: true}

providers:
  default:
    type: ${env.TENON_PROVIDER}
    model: ${env.TENON_MODEL}
    baseUrl: ${env.TENON_BASE_URL ?? null}

mcpServers:
  notes:
    command: npx
    args: [-y, "@modelcontextprotocol/server-filesystem@2026.8.31", .]
    cwd: notes
    startupTimeout: 120 # the first start downloads it

tools:
  ask_reader:
    uses: ai/agent
    description: Have an assistant search the notes for the answer to one question.
    parameters:
      - {name: question, type: string, required: true}
    with:
      systemPrompt: List the folder ".", read the notes that may help, and report what they say.
      input: ${args.question}
      allowedTools: [notes__list_directory, notes__read_text_file] # none that writes
      maxContextTokens: 20000
      contextStrategy: summarize
      outputSchema:
        - name: findings
          type: "[]object"
          required: true
          fields:
            - {name: fact, type: string, required: true}
            - {name: file, type: string, required: true}

nodes:
  lead:
    uses: ai/agent
    with:
      systemPrompt: Split the question into parts, ask the reader each, and answer from its findings.
      input: ${inputs.question}
      allowedTools: [ask_reader]
      maxTotalTokens: 100000 # the reader's tokens count too
      timeout: 300
      outputSchema:
        - {name: answer, type: string, required: true}
        - {name: sources, type: "[]string", required: true, description: The files it rests on}

outputs:
  answer: ${lead.output.answer}
  sources: ${lead.output.sources}
  usage: ${lead.usage}
