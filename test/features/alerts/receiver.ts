import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A webhook's other end, until the test ends. It answers with `status`. */
export async function webhookReceiver() {
  const server = createServer(async (request, response) => {
    receiver.received.push({ body: await text(request), signature: request.headers["x-spanwheel-signature"] });
    response.writeHead(receiver.status).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const receiver = { url: `http://127.0.0.1:${server.address().port}/private-path`, received: [], status: 200 };
  return receiver;
}
