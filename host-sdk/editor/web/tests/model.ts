// A scripted model that streams Chat Completions on a loopback port.
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

/** A call to a tool; `respond` gives the answer. With `pauseAt`, it stops there until `resume`. */
export interface Turn {
  tool: string;
  text: string;
  pauseAt?: number;
}

export const answer = (value: object): Turn => ({ tool: "respond", text: JSON.stringify(value) });

export class Model {
  script: Turn[] = [];
  resume = () => {};
  private readonly server = createServer((request, response) => {
    request.resume().on("end", () => void this.reply(response));
  });

  get url() {
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
  }

  stop() {
    this.server.closeAllConnections();
    this.server.close();
  }

  private async reply(response: ServerResponse) {
    const turn = this.script.shift();
    if (!turn) return void response.writeHead(400).end("the script has run out");
    const send = (chunk: object) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    const sendCall = (call: object) =>
      send({ choices: [{ index: 0, delta: { tool_calls: [{ index: 0, ...call }] } }] });
    const cut = turn.pauseAt ?? 0;

    response.writeHead(200, { "Content-Type": "text/event-stream" });
    sendCall({ id: "call", function: { name: turn.tool, arguments: turn.text.slice(0, cut) } });
    if (cut) await new Promise<void>((resolve) => (this.resume = resolve));
    sendCall({ function: { arguments: turn.text.slice(cut) } });
    send({
      choices: [{ index: 0, delta: {}, finish_reason: "tool_calls" }],
      usage: { prompt_tokens: 400, completion_tokens: 40 },
    });
    response.end("data: [DONE]\n\n");
  }
}
