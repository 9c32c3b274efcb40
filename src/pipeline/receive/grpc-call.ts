// A unary gRPC call on an HTTP/2 stream. gRPC's own server buffers a message unseen, and so outside our read limit.

import type { IncomingHttpHeaders, ServerHttp2Stream } from "node:http2";
import { STATUSES } from "../../api/errors.ts";
import { Refusal } from "../../lib/errors.ts";
import { truncate } from "../../lib/text.ts";
import { retryInfo, retryStatus } from "../../otlp/replies.ts";
import type { BodyReader } from "./read-body.ts";

/** Before each message: one byte that says whether it is compressed, and four of its length. */
const PREFIX_BYTES = 5;
const MAX_REASON_LENGTH = 500;
const REPLY_HEADERS = {
  ":status": 200,
  "content-type": "application/grpc",
  "grpc-accept-encoding": "gzip,deflate,zstd",
};

const cutShort = (): Refusal => new Refusal("invalid", "the call ended without a readable request");

function readPrefix(stream: ServerHttp2Stream): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(cutShort());
    if (!stream.readable) return giveUp();
    const take = (): void => {
      const prefix: Buffer | null = stream.read(PREFIX_BYTES);
      if (!prefix) return;
      stream.off("readable", take).off("end", giveUp).off("close", giveUp);
      if (prefix.length < PREFIX_BYTES) giveUp();
      else resolve(prefix);
    };
    stream.on("readable", take).on("end", giveUp).on("close", giveUp);
  });
}

export async function readMessage(
  stream: ServerHttp2Stream,
  headers: IncomingHttpHeaders,
  bodies: BodyReader,
): Promise<Buffer> {
  const prefix = await readPrefix(stream);
  const [isCompressed, length] = [prefix[0] === 1, prefix.readUInt32BE(1)];
  const message = await bodies.read(stream, isCompressed ? String(headers["grpc-encoding"]) : "identity", length);
  if (!isCompressed && message.length !== length) throw cutShort();
  return message;
}

export function sendMessage(stream: ServerHttp2Stream, message: Buffer): void {
  if (stream.closed || stream.destroyed) return;
  const prefix = Buffer.alloc(PREFIX_BYTES);
  prefix.writeUInt32BE(message.length, 1);
  stream.respond(REPLY_HEADERS, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": 0 }));
  stream.resume().end(Buffer.concat([prefix, message]));
}

export function sendRefusal(stream: ServerHttp2Stream, { kind, message, retryAfterSeconds }: Refusal): void {
  if (stream.closed || stream.destroyed) return;
  const [code, reason] = [STATUSES[kind].rpc, truncate(message, MAX_REASON_LENGTH).toWellFormed()];
  // Without RetryInfo, RESOURCE_EXHAUSTED is final. Go's clients look for it in the status, and Python's beside it.
  const retry = retryAfterSeconds !== undefined && {
    "grpc-status-details-bin": retryStatus(code, reason, retryAfterSeconds).toString("base64"),
    "google.rpc.retryinfo-bin": retryInfo(retryAfterSeconds).toString("base64"),
  };
  const status = { "grpc-status": code, "grpc-message": encodeURI(reason), ...retry };
  stream.respond({ ...REPLY_HEADERS, ...status }, { endStream: true });
  stream.resume();
}
