import { parseExact } from "./json";
import type { Catalog, Check, Fault, RunEvent } from "./types";

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
    readonly faults: Fault[] = [],
  ) {
    super(message);
  }
}

/** Moves the token out of the address, where a screenshot or a bookmark would hold it. */
function token(): string {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) {
    sessionStorage.setItem("token", given);
    history.replaceState(null, "", location.pathname + location.search);
  }
  return sessionStorage.getItem("token") ?? "";
}

async function send(method: string, path: string, body?: object, signal?: AbortSignal) {
  const response = await fetch(`/api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${token()}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Refusal("tenon serve does not answer; is it still running?", 0);
  });
  if (response.ok) return response;
  const { error } = (await response.json()) as { error: { message: string; faults?: Fault[] } };
  throw new Refusal(error.message, response.status, error.faults);
}

async function call<T>(method: string, path: string, body?: object): Promise<T> {
  return (await (await send(method, path, body)).json()) as T;
}

export interface RunRequest {
  path: string;
  text: string;
  inputs: Record<string, unknown>;
  node?: string;
}

/** Yields the events that have arrived together, so that a burst costs one render. */
async function* run(request: RunRequest, signal: AbortSignal): AsyncGenerator<RunEvent[]> {
  const response = await send("POST", "runs", request, signal);
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; reader && !(chunk = await reader.read()).done;) {
    const lines = chunk.value.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield lines.filter(Boolean).map((line) => parseExact(line.slice("data: ".length)) as RunEvent);
  }
}

export const api = {
  catalog: () => call<Catalog>("GET", "catalog"),
  list: () => call<{ pipelines: string[] }>("GET", "pipelines"),
  read: (path: string) =>
    call<{ text: string; revision: string }>("GET", `pipeline?path=${encodeURIComponent(path)}`),
  save: (path: string, text: string, revision?: string) =>
    call<{ revision: string }>("PUT", "pipeline", { path, text, revision }),
  check: (path: string, text: string) => call<Check>("POST", "check", { path, text }),
  run,
  cancel: (run: number) => call("POST", "cancel", { run }),
  decide: (run: number, id: string, approved: boolean) =>
    call("POST", approved ? "approve" : "deny", { run, call: id }),
};
