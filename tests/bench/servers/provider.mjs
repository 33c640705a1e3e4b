// A scripted model provider on loopback: node provider.mjs SCRIPT [KEY CERTIFICATE].
// Prints its HTTP port, then its port for HTTP/2 over TLS if it has a key. Ends when stdin closes.
// Every reply follows from the request alone. /stats reads the counters; /reset?N clears them, and
// makes replies wait until N requests are in flight or until /release.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createSecureServer } from 'node:http2';
import { setTimeout as sleep } from 'node:timers/promises';
import { wires } from './wires.mjs';

const [scriptText, key, cert] = process.argv.slice(2).map((path) => readFileSync(path));
const script = JSON.parse(scriptText);
const TICKET = /T\d{7}/;
const counters = () => ({ requests: 0, bytes: 0, connections: 0 });
let stats = counters();

// The model's next move: a host tool while turns remain, then the answer, in the output tool if one is offered.
function decide({ prompt, offered, results }) {
  const [ticket] = TICKET.exec(prompt);
  const turn = results.length;
  results.slice(0, script.turns).forEach((text, i) => {
    const whole = text.length >= script.resultLength && text.includes(`${ticket}-${i}`);
    if (!whole) throw new Error(`tool result ${i} is cut or wrong`);
  });
  const id = `call_${turn}`;
  if (turn < script.turns) {
    if (!script.tools.every((name) => offered.includes(name)))
      throw new Error('a tool was not offered');
    return {
      id,
      tool: script.tools[turn % script.tools.length],
      text: `{"id":"${ticket}-${turn}","limit":10}`,
    };
  }
  const answer = ticket === script.badTicket ? script.badAnswer : script.answer;
  return {
    id,
    tool: offered.find((name) => !script.tools.includes(name)),
    text: answer.replace(TICKET, ticket),
  };
}

const held = [];
let together = 1;
function release() {
  for (const send of held.splice(0)) send();
}

function sendJson(res, status, value) {
  const body = Buffer.from(JSON.stringify(value));
  const headers = { 'content-type': 'application/json', 'content-length': body.length };
  if (!res.stream) return res.writeHead(status, headers).end(body);
  // Over HTTP/2, `res.end` closes the stream in a frame of its own. libcurl 7.88 resets a stream
  // rather than wait for that, and Node ends a connection after 1,000 resets.
  res.stream.respond({ ':status': status, ...headers });
  res.stream.end(body);
}

async function sendEvents(res, events) {
  res.writeHead(200, { 'content-type': 'text/event-stream' }).flushHeaders();
  if (script.drip) {
    for (const event of events) {
      res.write(event);
      await sleep(1);
    }
  } else {
    // Framed here, one HTTP chunk an event, so that the whole stream leaves in one write.
    res.socket.write(
      events.map((e) => `${Buffer.byteLength(e).toString(16)}\r\n${e}\r\n`).join(''),
    );
  }
  res.end();
}

function split(text, count) {
  const edge = (i) => Math.floor((i * text.length) / count);
  return Array.from({ length: count }, (_, i) => text.slice(edge(i), edge(i + 1)));
}

function reply(path, res, body) {
  const wire = wires[/\w+$/.exec(path)[0]];
  const move = decide(wire.read(JSON.parse(body)));
  held.push(() => {
    if (script.deltas) sendEvents(res, wire.events('bench', move, split(move.text, script.deltas)));
    else sendJson(res, 200, wire.whole('bench', move));
  });
  if (held.length >= together) release();
}

function serve(req, res) {
  const [path, query] = req.url.split('?');
  if (path === '/stats') return sendJson(res, 200, { ...stats, waiting: held.length });
  if (path === '/reset') {
    [stats, together, held.length] = [counters(), Number(query), 0];
    return sendJson(res, 200, {});
  }
  if (path === '/release') {
    release();
    return sendJson(res, 200, {});
  }
  const parts = [];
  req.on('data', (part) => parts.push(part));
  req.on('end', () => {
    const body = Buffer.concat(parts);
    stats.requests++;
    stats.bytes += body.length;
    try {
      reply(path, res, body);
    } catch (error) {
      sendJson(res, 400, { error: { type: 'invalid_request_error', message: error.message } });
    }
  });
}

const servers = [createServer({ keepAliveTimeout: 120_000 }, serve)];
if (key) {
  const options = { key, cert, settings: { maxConcurrentStreams: 100 } };
  servers.push(createSecureServer(options, serve).on('connection', () => stats.connections++));
}
for (const server of servers) {
  await new Promise((listening) =>
    server.listen({ host: '127.0.0.1', port: 0, backlog: 8192 }, listening),
  );
}
console.log(servers.map((server) => server.address().port).join(' '));
process.stdin.on('end', () => process.exit()).resume();
