// Gemini CLI gives each call a trace of its own, so its turns are made from its log records, in one trace for a session.
import { GEN_AI } from "../../../model/attributes.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { latestRound, readInstructions } from "../../content/messages.ts";
import { byEnd, CALL_DETAILS, inConversation, isRecord } from "../../log-records.ts";
import { type Dialect, latestInputOf, type Node, type Step, type ToolStep } from "../../steps.ts";
import { readerOf, SHELL } from "./gemini-records.ts";
import { joinParts, lasting, modelCall } from "./records.ts";

const PREFIX = "gemini_cli.";
/** The name under which the one record that holds the system prompt is kept. */
const INSTRUCTIONS = "gemini_cli.instructions";

function place(record: LogRecord): Place | null | undefined {
  const { attributes, scope } = record;
  const isDetails = record.name === CALL_DETAILS && scope.name === "gemini-cli";
  if (isDetails && !attributes.get(GEN_AI.systemInstructions)) return null;
  if (!isDetails && !readerOf(PREFIX, record.name)) return undefined;
  const name = isDetails ? INSTRUCTIONS : record.name;
  return lasting(inConversation(name, [attributes.get("session.id")], name === "gemini_cli.user_prompt"), record);
}

function read(span: Span): Step | undefined {
  if (!span.name.startsWith(PREFIX) || !isRecord(span)) return undefined;
  if (span.name === INSTRUCTIONS)
    return modelCall({ systemPrompt: () => readInstructions(span.attributes.get(GEN_AI.systemInstructions)) });
  const step = readerOf(PREFIX, span.name)?.(span);
  // With content on, a command that did not exit with 0 says so. With content off, none does.
  if (step?.role === "tool" && step.name === SHELL && step.arguments && !step.flagged) step.exitCode ??= 0;
  return step?.role === "model" ? { ...step, provider: "gcp.gemini" } : step;
}

/** What a tool returned is told only to the next model call. */
function addResults(nodes: Node[]): void {
  let waiting: ToolStep[] = [];
  for (const { step } of nodes.toSorted(byEnd)) {
    if (step?.role === "tool") waiting.push(step);
    if (step?.role !== "model" || waiting.length === 0) continue;
    const replies = Map.groupBy(latestRound(latestInputOf(step)).replies, ({ name }) => name);
    // Calls of one tool may end in another order than they were asked for.
    for (const [name, [tool, another]] of Map.groupBy(waiting, (tool) => tool.name))
      if (tool && !another) tool.result ??= replies.get(name)?.[0]?.result();
    waiting = [];
  }
}

function arrange(nodes: Node[]): void {
  joinParts(nodes, ({ span }) => span.name === "gemini_cli.api_request" || span.name === INSTRUCTIONS, "after");
  addResults(nodes);
}

export const geminiCli: Dialect = { name: "gemini-cli", place, read, arrange };
