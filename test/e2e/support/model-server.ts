import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { PROTOCOLS } from "./model-protocols.ts";

export interface ChatMessage {
  role: string;
  content: string | { type: string; text?: string }[] | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface ChatRequest {
  model: string;
  messages: ChatMessage[];
  tools?: unknown[];
  stream?: boolean;
}

export type Answer = { text: string } | { calls: [name: string, args: object][] };
export type Reply = Answer | { status: number; message?: string };
export type Script = (request: ChatRequest) => Reply | Promise<Reply>;

export interface ModelServer {
  /** The base URL of an OpenAI-compatible API. Anthropic's and Gemini's are at its origin. */
  url: string;
  requests: ChatRequest[];
  close(): Promise<void>;
}

const USAGE = { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 };

export const textOf = ({ content }: ChatMessage): string =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

const isAsked = (message: ChatMessage): boolean =>
  message.role === "user" && !textOf(message).includes("<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>");

/**
 * Plays the replies of the scenario that a user message names as `scenario:NAME`, one per model call, then answers "done".
 * The host ends each request with a user message of its own, which may quote a sub-agent's task and never counts.
 */
export const byScenario =
  (scenarios: Record<string, Reply[]>): Script =>
  ({ messages }) => {
    const names = messages.map((message) => isAsked(message) && /scenario:([\w-]+)/.exec(textOf(message))?.[1]);
    const asked = names.findLastIndex(Boolean);
    const step = messages.slice(asked).filter((message) => message.role === "assistant").length;
    return scenarios[names[asked] || ""]?.[step] ?? { text: "done" };
  };

function stream(response: ServerResponse, model: string, serial: number, reply: Answer): void {
  const send = (chunk: object): boolean =>
    response.write(
      `data: ${JSON.stringify({ id: `chatcmpl-${serial}`, object: "chat.completion.chunk", model, ...chunk })}\n\n`,
    );
  const delta =
    "text" in reply
      ? { content: reply.text }
      : {
          tool_calls: reply.calls.map(([name, args], index) => ({
            index,
            id: `call_${serial}_${index}`,
            type: "function",
            function: { name, arguments: JSON.stringify(args) },
          })),
        };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ choices: [{ index: 0, delta: { role: "assistant", ...delta } }] });
  send({ choices: [{ index: 0, delta: {}, finish_reason: "text" in reply ? "stop" : "tool_calls" }] });
  send({ choices: [], usage: USAGE });
  response.end("data: [DONE]\n\n");
}

/** A scripted model that streams its replies when asked to, reports 100 input and 10 output tokens a call, and keeps every request. */
export async function startModelServer(script: Script): Promise<ModelServer> {
  const requests: ChatRequest[] = [];
  const server = createServer(async (request, response) => {
    response.setHeader("content-type", "application/json");
    if (request.method !== "POST") return void response.end(JSON.stringify({ object: "list", data: [] }));
    const [url, sent] = [request.url ?? "", (await json(request)) as ChatRequest];
    if (/count_?tokens/i.test(url)) return void response.end(JSON.stringify({ input_tokens: 100, totalTokens: 100 }));
    const protocol = PROTOCOLS.find(({ path }) => path.test(url));
    const body = protocol?.read(sent, url) ?? sent;
    if (!body.messages) return void response.writeHead(404).end("{}");
    const serial = requests.push(body);
    const reply = await script(body);
    if ("status" in reply)
      response.writeHead(reply.status).end(JSON.stringify({ error: { message: reply.message ?? "scripted failure" } }));
    else if (protocol) protocol.send(response, body, serial, reply);
    else if ("text" in reply && !body.stream)
      response.end(
        JSON.stringify({ choices: [{ message: { role: "assistant", content: reply.text } }], usage: USAGE }),
      );
    else stream(response, body.model, serial, reply);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
