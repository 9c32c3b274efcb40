import { once } from "node:events";
import {
  constants,
  createServer,
  type Http2Session,
  type IncomingHttpHeaders,
  type ServerHttp2Stream,
} from "node:http2";
import type { Socket } from "node:net";
import { Refusal } from "../../lib/errors.ts";
import type { Caller } from "../../model/caller.ts";
import { exportReply } from "../../otlp/replies.ts";
import { LOGS, TRACES } from "../../otlp/signals.ts";
import { readMessage, sendMessage, sendRefusal } from "./grpc-call.ts";
import { type Export, METRICS_NOT_KEPT, type Receiver } from "./receive.ts";

/** Admits a caller, and lends the receiver of their project for as long as `take` runs. */
export type Entrance = (
  headers: IncomingHttpHeaders,
  take: (receiver: Receiver, caller: Caller) => Promise<Buffer>,
) => Promise<Buffer>;

export type StopGrpc = (graceMs: number) => Promise<void>;

const MAX_CALLS_PER_CONNECTION = 32;
const CALL_TIMEOUT_MS = 60_000;
const METRICS_PATH = "/opentelemetry.proto.collector.metrics.v1.MetricsService/Export";
const SIGNALS = new Map([
  ["/opentelemetry.proto.collector.trace.v1.TraceService/Export", TRACES],
  ["/opentelemetry.proto.collector.logs.v1.LogsService/Export", LOGS],
]);

/** `front` words the refusals. */
function callHandler(enter: Entrance, front: Receiver) {
  async function answer(stream: ServerHttp2Stream, headers: IncomingHttpHeaders): Promise<Buffer> {
    const signal = SIGNALS.get(headers[":path"] ?? "");
    if (!signal && headers[":path"] !== METRICS_PATH)
      throw new Refusal("unsupported", "only OTLP's Export methods are served here");
    // The caller is checked before its body is read.
    return enter({ ...headers, host: headers[":authority"] ?? headers.host }, async (receiver, caller) => {
      if (!signal) return exportReply("protobuf", METRICS_NOT_KEPT);
      const readBody: Export["readBody"] = (bodies) => readMessage(stream, headers, bodies);
      return receiver.receive({ transport: "grpc", signal, encoding: "protobuf", caller, readBody });
    });
  }
  return (stream: ServerHttp2Stream, headers: IncomingHttpHeaders): void => {
    const deadline = setTimeout(() => stream.close(constants.NGHTTP2_CANCEL), CALL_TIMEOUT_MS);
    // A reset shows as a body that ends early; unheard, the event would end the process.
    stream.on("error", () => {}).on("close", () => clearTimeout(deadline));
    answer(stream, headers).then(
      (reply) => sendMessage(stream, reply),
      (error) => sendRefusal(stream, front.refusalFor(error)),
    );
  };
}

function track<T extends Socket | Http2Session>(open: Set<T>): (item: T) => void {
  return (item) => {
    open.add(item);
    item.once("close", () => open.delete(item));
  };
}

export async function startGrpc(hosts: string[], port: number, enter: Entrance, front: Receiver): Promise<StopGrpc> {
  const [sockets, sessions] = [new Set<Socket>(), new Set<Http2Session>()];
  const servers = hosts.map((host) =>
    createServer({ settings: { maxConcurrentStreams: MAX_CALLS_PER_CONNECTION } })
      .on("connection", track(sockets))
      .on("session", track(sessions))
      .on("stream", callHandler(enter, front))
      .listen(port, host),
  );
  const stop: StopGrpc = async (graceMs) => {
    const deadline = setTimeout(() => {
      for (const socket of sockets) socket.destroy();
    }, graceMs);
    const closed = servers.map((server) => new Promise((resolve) => server.close(resolve)));
    for (const session of sessions) session.close();
    await Promise.all(closed);
    clearTimeout(deadline);
  };
  const bindings = await Promise.allSettled(servers.map((server) => once(server, "listening")));
  const failure = bindings.find((binding) => binding.status === "rejected");
  if (!failure) return stop;
  await stop(0);
  throw failure.reason;
}
