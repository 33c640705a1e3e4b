name: vector
inputs:
  - {name: text, type: string, required: true}
providers:
  main:
    type: ollama
    baseUrl: ${env.BASE_URL ?? "http://localhost:11434/v1"}
nodes:
  embed:
    uses: acme/embeddings
    with:
      model: all-minilm
      text: ${inputs.text}
outputs:
  vector: ${embed.reply.data[0].embedding}
