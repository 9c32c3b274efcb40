// The other APIs that the scripted model speaks. A script sees each request as if it were for chat completions.
import type { ServerResponse } from "node:http";
import type { Answer, ChatMessage, ChatRequest } from "./model-server.ts";

export interface Protocol {
  path: RegExp;
  read(body, path: string): ChatRequest;
  send(response: ServerResponse, request: ChatRequest, serial: number, answer: Answer): void;
}

function sendEvents(response: ServerResponse, events: { type?: string }[]): void {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events)
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  response.end();
}

const anthropicMessages: Protocol = {
  path: /\/messages(\?|$)/,
  read: (body) => body,
  send(response, { model, stream }, serial, answer) {
    const content =
      "text" in answer
        ? [{ type: "text", text: answer.text }]
        : answer.calls.map(([name, input], at) => ({ type: "tool_use", id: `toolu_${serial}_${at}`, name, input }));
    const stop_reason = "text" in answer ? "end_turn" : "tool_use";
    const usage = { input_tokens: 100, output_tokens: 10 };
    const message = { id: `msg_${serial}`, type: "message", role: "assistant", model, usage };
    response.setHeader("request-id", `req_${serial}`);
    if (!stream) return void response.end(JSON.stringify({ ...message, content, stop_reason }));
    const blocks = content.flatMap((block, index) => {
      const [blank, delta] =
        "text" in block
          ? [{ text: "" }, { type: "text_delta", text: block.text }]
          : [{ input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(block.input) }];
      return [
        { type: "content_block_start", index, content_block: { ...block, ...blank } },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ];
    });
    const start = { type: "message_start", message: { ...message, content: [] } };
    const end = { type: "message_delta", delta: { stop_reason }, usage };
    sendEvents(response, [start, ...blocks, end, { type: "message_stop" }]);
  },
};

const openAiResponses: Protocol = {
  path: /\/responses$/,
  read: ({ model, tools, input }) => ({
    model,
    tools,
    messages: input.map(
      (item): ChatMessage => ({
        role: item.role ?? (item.type === "function_call" ? "assistant" : "tool"),
        content: item.content ?? item.output ?? null,
      }),
    ),
  }),
  send(response, _request, serial, answer) {
    const items =
      "text" in answer
        ? [
            {
              type: "message",
              id: `msg_${serial}`,
              role: "assistant",
              phase: "final_answer",
              content: [{ type: "output_text", ...answer }],
            },
          ]
        : answer.calls.map(([path, args], at) => ({
            type: "function_call",
            call_id: `call_${serial}_${at}`,
            name: path.split(".").at(-1),
            namespace: path.split(".").at(-2),
            arguments: JSON.stringify(args),
          }));
    const [id, usage] = [`resp_${serial}`, { input_tokens: 100, output_tokens: 10, total_tokens: 110 }];
    const done = items.map((item) => ({ type: "response.output_item.done", item }));
    const [start, end] = ["created", "completed"].map((type) => ({
      type: `response.${type}`,
      response: { id, usage },
    }));
    sendEvents(response, [start, ...done, end]);
  },
};

const gemini: Protocol = {
  path: /generateContent/i,
  read: ({ contents, tools }, path) => ({
    model: /models\/(.+):/.exec(path)?.[1] ?? "",
    stream: path.includes(":stream"),
    tools,
    messages: contents.map(({ role, parts }) => ({ role: role === "model" ? "assistant" : role, content: parts })),
  }),
  send(response, { model, stream }, serial, answer) {
    const parts = "text" in answer ? [answer] : answer.calls.map(([name, args]) => ({ functionCall: { name, args } }));
    const whole: object = {
      responseId: `response-${serial}`,
      modelVersion: model,
      candidates: [{ index: 0, content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10, totalTokenCount: 110 },
    };
    if (stream) sendEvents(response, [whole]);
    else response.end(JSON.stringify(whole));
  },
};

export const PROTOCOLS = [anthropicMessages, openAiResponses, gemini];
