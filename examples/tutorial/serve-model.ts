// Serves the scripted model as any OpenAI-compatible server would.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { complete, type Message } from "./model.ts";

const server = createServer(async (request, response) => {
  response.setHeader("content-type", "application/json");
  try {
    const { messages } = (await json(request)) as { messages: Message[] };
    response.end(JSON.stringify({ choices: [{ message: complete(messages) }] }));
  } catch {
    response.writeHead(400).end('{"error": {"message": "send a chat completion request"}}');
  }
}).listen(0, "127.0.0.1", () => {
  console.log(`The model is at http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`);
});
