import type protobuf from "protobufjs";
import { messageType, SpanType } from "./schema.ts";

/** Requests of spans and of log records differ only in their items, and in the names that JSON gives their lists. */
export interface Signal {
  name: "trace" | "log";
  /** One item, in a message for people. */
  noun: string;
  type: protobuf.Type;
  lists: [resources: string, scopes: string, items: string];
  /** In a reply in JSON. */
  rejectedField: string;
}

export const TRACES: Signal = {
  name: "trace",
  noun: "span",
  type: SpanType,
  lists: ["resourceSpans", "scopeSpans", "spans"],
  rejectedField: "rejectedSpans",
};

export const LOGS: Signal = {
  name: "log",
  noun: "log record",
  type: messageType("LogRecord"),
  lists: ["resourceLogs", "scopeLogs", "logRecords"],
  rejectedField: "rejectedLogRecords",
};
