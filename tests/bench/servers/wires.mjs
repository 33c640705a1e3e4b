// The four wire protocols, by the end of their path. `read` takes what the script needs from a
// request. `whole` and `events` write a move, which is { id, tool, text } with no tool for prose.

const textOf = (content) =>
  typeof content === 'string' ? content : content.map((part) => part.text).join('');
const partsOf = (messages, key) => messages.flatMap((message) => message[key]);
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const named = (value) => `event: ${value.type}\n${data(value)}`;

const chatUsage = { prompt_tokens: 300, completion_tokens: 60, total_tokens: 360 };
const chatHead = (model, object) => ({ id: 'chatcmpl-bench', object, created: 1700000000, model });
const chatCall = (id, name, args) => ({
  id,
  type: 'function',
  function: { name, arguments: args },
});
const chat = {
  read: ({ messages, tools = [] }) => ({
    prompt: textOf(messages.find((m) => m.role === 'user').content),
    offered: tools.map((t) => t.function.name),
    results: messages.filter((m) => m.role === 'tool').map((m) => textOf(m.content)),
  }),
  whole(model, { id, tool, text }) {
    const message = tool
      ? { content: null, tool_calls: [chatCall(id, tool, text)] }
      : { content: text };
    const choice = {
      index: 0,
      message: { role: 'assistant', ...message },
      finish_reason: tool ? 'tool_calls' : 'stop',
    };
    return { ...chatHead(model, 'chat.completion'), choices: [choice], usage: chatUsage };
  },
  events(model, { id, tool }, pieces) {
    const event = (rest) => data(Object.assign(chatHead(model, 'chat.completion.chunk'), rest));
    const delta = (d, finish = null) =>
      event({ choices: [{ index: 0, delta: d, finish_reason: finish }] });
    const opening = tool
      ? { tool_calls: [{ index: 0, ...chatCall(id, tool, '') }] }
      : { content: '' };
    return [
      delta({ role: 'assistant', ...opening }),
      ...pieces.map((p) =>
        delta(tool ? { tool_calls: [{ index: 0, function: { arguments: p } }] } : { content: p }),
      ),
      delta({}, tool ? 'tool_calls' : 'stop'),
      event({ choices: [], usage: chatUsage }),
      'data: [DONE]\n\n',
    ];
  },
};

const usage = { input_tokens: 300, output_tokens: 60 };
const responsesItem = ({ id, tool, text }) =>
  tool
    ? { type: 'function_call', id: `fc_${id}`, call_id: id, name: tool, arguments: text }
    : {
        type: 'message',
        id: `msg_${id}`,
        role: 'assistant',
        content: [{ type: 'output_text', text }],
      };
const responses = {
  read: ({ input, tools = [] }) => ({
    prompt: textOf(input.find((item) => item.role === 'user').content),
    offered: tools.map((t) => t.name),
    results: input
      .filter((item) => item.type === 'function_call_output')
      .map((item) => textOf(item.output)),
  }),
  whole: (model, move) => ({
    id: 'resp_bench',
    object: 'response',
    model,
    status: 'completed',
    output: [responsesItem(move)],
    usage,
  }),
  events(model, move, pieces) {
    const item = responsesItem(move);
    const type = `response.${move.tool ? 'function_call_arguments' : 'output_text'}.delta`;
    return [
      {
        type: 'response.output_item.added',
        output_index: 0,
        item: responsesItem({ ...move, text: '' }),
      },
      ...pieces.map((delta, i) => ({
        type,
        sequence_number: i,
        item_id: item.id,
        output_index: 0,
        delta,
      })),
      { type: 'response.output_item.done', output_index: 0, item },
      { type: 'response.completed', response: responses.whole(model, move) },
    ].map(named);
  },
};

const anthropicBlock = ({ id, tool, text }) =>
  tool
    ? { type: 'tool_use', id, name: tool, input: JSON.parse(text || '{}') }
    : { type: 'text', text };
const anthropicHead = (model) => ({
  id: 'msg_bench',
  type: 'message',
  role: 'assistant',
  model,
  usage,
});
const anthropicStop = (move) => ({ stop_reason: move.tool ? 'tool_use' : 'end_turn' });
const anthropic = {
  read: ({ messages, tools = [] }) => ({
    prompt: textOf(messages[0].content),
    offered: tools.map((t) => t.name),
    results: partsOf(messages, 'content')
      .filter((p) => p.type === 'tool_result')
      .map((p) => textOf(p.content)),
  }),
  whole: (model, move) => ({
    ...anthropicHead(model),
    content: [anthropicBlock(move)],
    ...anthropicStop(move),
  }),
  events(model, move, pieces) {
    const delta = (p) =>
      move.tool ? { type: 'input_json_delta', partial_json: p } : { type: 'text_delta', text: p };
    return [
      { type: 'message_start', message: { ...anthropicHead(model), content: [] } },
      {
        type: 'content_block_start',
        index: 0,
        content_block: anthropicBlock({ ...move, text: '' }),
      },
      ...pieces.map((p) => ({ type: 'content_block_delta', index: 0, delta: delta(p) })),
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: anthropicStop(move), usage },
      { type: 'message_stop' },
    ].map(named);
  },
};

const geminiReply = (modelVersion, part, last) => ({
  candidates: [
    {
      content: { role: 'model', parts: [part] },
      index: 0,
      finishReason: last ? 'STOP' : undefined,
    },
  ],
  usageMetadata: { promptTokenCount: 300, candidatesTokenCount: last ? 60 : undefined },
  modelVersion,
});
const gemini = {
  read: ({ contents, tools = [] }) => ({
    prompt: textOf(contents[0].parts),
    offered: partsOf(tools, 'functionDeclarations').map((t) => t.name),
    results: partsOf(contents, 'parts')
      .filter((p) => p.functionResponse)
      .map((p) => JSON.stringify(p)),
  }),
  whole: (model, { tool, text }) =>
    geminiReply(
      model,
      tool ? { functionCall: { name: tool, args: JSON.parse(text) } } : { text },
      true,
    ),
  // Gemini sends a call in one piece.
  events: (model, move, pieces) =>
    (move.tool
      ? [gemini.whole(model, move)]
      : pieces.map((text, i) => geminiReply(model, { text }, i === pieces.length - 1))
    ).map(data),
};

export const wires = {
  completions: chat,
  responses,
  messages: anthropic,
  generateContent: gemini,
  streamGenerateContent: gemini,
};
