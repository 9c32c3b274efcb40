import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import type { Span } from "../../../../../src/otlp/index.ts";
import { decodeProtobuf, exportReply } from "../../../../../src/otlp/index.ts";

export interface Posted {
  spans: Span[];
  bytes: number;
  path?: string;
  headers: Record<string, unknown>;
}

/** An OTLP endpoint whose answers a test decides, for the faults that a healthy service never shows. */
export async function startEndpoint(answer: (posted: Posted) => number | Promise<number> = () => 200) {
  const endpoint = {
    url: "",
    answer,
    headers: {},
    requests: [] as Posted[],
    accepted: [] as Span[],
    partly: { rejected: 0, message: "" },
  };
  const server = createServer(async (request, response) => {
    const body = await buffer(request);
    const posted = {
      spans: decodeProtobuf(body).spans,
      bytes: body.length,
      path: request.url,
      headers: request.headers,
    };
    endpoint.requests.push(posted);
    const status = await endpoint.answer(posted);
    if (status === 200) endpoint.accepted.push(...posted.spans);
    response.writeHead(status, endpoint.headers);
    response.end(exportReply("protobuf", endpoint.partly.message, endpoint.partly.rejected));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  endpoint.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return endpoint;
}
