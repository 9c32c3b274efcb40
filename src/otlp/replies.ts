import { truncate } from "../lib/text.ts";
import { encode, messageType } from "./schema.ts";
import { TRACES } from "./signals.ts";

export type Encoding = "protobuf" | "json";

export const CONTENT_TYPES: Record<Encoding, string> = {
  protobuf: "application/x-protobuf",
  json: "application/json",
};

const MAX_MESSAGE_LENGTH = 2000;
const BAD_REQUEST_TYPE = "type.googleapis.com/google.rpc.BadRequest";
const RETRY_INFO_TYPE = "type.googleapis.com/google.rpc.RetryInfo";
const INVALID_ARGUMENT = 3;
const [ReplyType, FailureType, BadRequestType, RetryInfoType] = [
  messageType("Reply"),
  messageType("Failure"),
  messageType("BadRequest"),
  messageType("RetryInfo"),
];

/** Each distinct reason once, with how many spans it cost. */
export function explainRejections(reasons: string[], { noun } = TRACES): string {
  const lines = [...Map.groupBy(reasons, (reason) => reason)].map(
    ([reason, { length }]) => `${length} ${noun}${length === 1 ? "" : "s"}: ${reason}`,
  );
  return truncate(lines.join("; "), MAX_MESSAGE_LENGTH);
}

/** With no message this is a full success; with a message and no count, a warning. */
export function exportReply(encoding: Encoding, errorMessage = "", rejected = 0, signal = TRACES): Buffer {
  const { rejectedField } = encoding === "json" ? signal : TRACES;
  const count = rejected > 0 ? { [rejectedField]: String(rejected) } : {};
  const reply = errorMessage === "" ? {} : { partialSuccess: { ...count, errorMessage } };
  return encoding === "json" ? Buffer.from(JSON.stringify(reply)) : encode(ReplyType, reply);
}

/** A google.rpc.RetryInfo. */
export const retryInfo = (seconds: number): Buffer => encode(RetryInfoType, { retryDelay: { seconds } });

/** A google.rpc.Status in protobuf that holds one. */
export const retryStatus = (code: number, message: string, seconds: number): Buffer =>
  encode(FailureType, { code, message, details: [{ typeUrl: RETRY_INFO_TYPE, value: retryInfo(seconds) }] });

/** A google.rpc.Status. */
export function failureReply(encoding: Encoding, code: number, reason: string): Buffer {
  const message = truncate(reason, MAX_MESSAGE_LENGTH).toWellFormed();
  const details =
    code === INVALID_ARGUMENT ? [{ fieldViolations: [{ field: "resource_spans", description: message }] }] : [];
  if (encoding === "json") {
    return Buffer.from(
      JSON.stringify({ code, message, details: details.map((detail) => ({ "@type": BAD_REQUEST_TYPE, ...detail })) }),
    );
  }
  return encode(FailureType, {
    code,
    message,
    details: details.map((detail) => ({ typeUrl: BAD_REQUEST_TYPE, value: encode(BadRequestType, detail) })),
  });
}
