// Gemini CLI gives each call a trace of its own, so its turns are made from its log records, in one trace for a session.
import { asObject, asText } from "../../../lib/json.ts";
import { GEN_AI } from "../../../model/attributes.ts";
import { failed, ok, unknown } from "../../../model/outcome.ts";
import type { LogRecord, Place } from "../../../otlp/logs.ts";
import type { Span } from "../../../otlp/span.ts";
import { latestRound, type Message, readInstructions, readMessages } from "../../content/messages.ts";
import { byEnd, CALL_DETAILS, inConversation, isRecord } from "../../log-records.ts";
import {
  type Dialect,
  hasRole,
  latestInputOf,
  type Node,
  type OtherSpan,
  type Step,
  type ToolStep,
} from "../../steps.ts";
import { readerOf, SHELL } from "./gemini-records.ts";
import { adopt, agentRun, joinParts, lanesOf, lasting, modelCall, saidBy, textOn } from "./records.ts";

const PREFIX = "gemini_cli.";
/** The name under which the one record that holds the system prompt is kept. */
const INSTRUCTIONS = "gemini_cli.instructions";
const [REQUEST, AGENT_START, AGENT_END] = ["api_request", "agent.start", "agent.finish"].map((kind) => PREFIX + kind);

function place(record: LogRecord): Place | null | undefined {
  const { attributes, scope } = record;
  const isDetails = record.name === CALL_DETAILS && scope.name === "gemini-cli";
  if (isDetails && !attributes.get(GEN_AI.systemInstructions)) return null;
  if (!isDetails && !readerOf(PREFIX, record.name) && ![AGENT_START, AGENT_END].includes(record.name)) return undefined;
  const name = isDetails ? INSTRUCTIONS : record.name;
  return lasting(inConversation(name, [attributes.get("session.id")], name === "gemini_cli.user_prompt"), record);
}

const isUtility = ({ attributes }: Span): boolean => String(attributes.get("role")).startsWith("utility_");

function endOfSubAgent({ attributes }: Span): OtherSpan {
  const reason = attributes.get("terminate_reason");
  const flagged = reason === "GOAL" ? ok("answer") : reason === "ABORTED" ? unknown("aborted") : failed("run_error");
  return { role: "other", flagged, error: asText(reason) };
}

function read(span: Span): Step | OtherSpan | undefined {
  if (!span.name.startsWith(PREFIX) || !isRecord(span)) return undefined;
  if (span.name === INSTRUCTIONS)
    return modelCall({ systemPrompt: () => readInstructions(span.attributes.get(GEN_AI.systemInstructions)) });
  if (span.name === AGENT_START) return agentRun({ name: asText(span.attributes.get("agent_name")) });
  if (span.name === AGENT_END) return endOfSubAgent(span);
  const step = readerOf(PREFIX, span.name)?.(span);
  // With content on, a command that did not exit with 0 says so. With content off, none does.
  if (step?.role === "tool" && step.name === SHELL && step.arguments && !step.flagged) step.exitCode ??= 0;
  return step?.role === "model" ? { ...step, provider: "gcp.gemini", isAside: isUtility(span) } : step;
}

/** What a tool returned is told only to the next model call. */
function addResults(nodes: Node[]): void {
  let waiting: ToolStep[] = [];
  for (const { step } of nodes.toSorted(byEnd)) {
    if (step?.role === "tool") waiting.push(step);
    if (step?.role !== "model" || step.isAside || waiting.length === 0) continue;
    const replies = Map.groupBy(latestRound(latestInputOf(step)).replies, ({ name }) => name);
    // Calls of one tool may end in another order than they were asked for.
    for (const [name, [tool, another]] of Map.groupBy(waiting, (tool) => tool.name))
      if (tool && !another) tool.result ??= replies.get(name)?.[0]?.result();
    waiting = [];
  }
}

/** The first request of a session puts its context before the user's words. */
const promptIn = ({ attributes }: Span): Message[] | undefined =>
  readMessages(attributes.get("request_text"))?.map(({ role, parts }) => ({
    role,
    parts: parts.filter((part) => part.type !== "text" || !part.text.startsWith("<session_context>")),
  }));

/** Under an editor it writes no record of the prompt, so the first request with each prompt id stands for that. */
function findPrompts(nodes: Node[]): void {
  const loose = nodes.filter(({ span, parent }) => !parent && span.parentSpanId !== null).sort(byEnd);
  const requests = loose.filter((node) => node.span.name === REQUEST && textOn(node, "role") === "main");
  const byId = Map.groupBy(requests, (node) => textOn(node, "prompt_id"));
  const promptOf = (node: Node): Node | undefined => byId.get(textOn(node, "prompt_id"))?.[0];
  // The router is asked first, under an id of its own.
  const routed = new Map<Node, Node | undefined>();
  let [next, latest]: [Node?, Node?] = [];
  for (const node of loose.toReversed()) {
    next = promptOf(node) ?? next;
    if (textOn(node, "role") === "utility_router") routed.set(node, next);
  }
  const turns = Map.groupBy(loose, (node) => {
    latest = promptOf(node) ?? latest;
    return routed.get(node) ?? latest;
  });
  for (const [prompt, own] of turns) {
    if (!prompt) continue;
    prompt.step = agentRun({ inputMessages: () => promptIn(prompt.span) });
    adopt(prompt, own);
  }
}

/** A sub-agent's prompt ids begin with its own id, and it answers by calling a tool. */
function findSubAgents(nodes: Node[]): void {
  const idOf = (node: Node): string | undefined => textOn(node, "agent_id") ?? textOn(node, "prompt_id")?.split("#")[0];
  for (const own of Map.groupBy(nodes, idOf).values()) {
    const agent = own.filter(hasRole("agent")).find(({ span }) => span.name === AGENT_START);
    if (!agent) continue;
    const { flagged = unknown("cut_off"), error } = own.find(({ span }) => span.name === AGENT_END)?.other ?? {};
    const report = own.filter(hasRole("tool")).findLast(({ step }) => step.name === "complete_task");
    const result = asObject(report?.step.arguments)?.result;
    const answer = asText(asObject(result)?.response ?? result) ?? JSON.stringify(result);
    const outputMessages = (): Message[] | undefined => saidBy("assistant", answer);
    Object.assign(agent.step, { flagged, error, outputMessages, hasDroppedAnswer: flagged.outcome === "ok" });
    adopt(agent, own);
  }
}

function arrange(nodes: Node[]): void {
  // It follows the record whose call it describes, and names no prompt.
  joinParts(nodes, ({ span }) => span.name === INSTRUCTIONS, "before");
  for (const lane of lanesOf(nodes, "prompt_id", "role")) joinParts(lane, ({ span }) => span.name === REQUEST, "after");
  findPrompts(nodes);
  findSubAgents(nodes);
  for (const own of Map.groupBy(nodes, ({ parent }) => parent).values()) addResults(own);
}

export const geminiCli: Dialect = { name: "gemini-cli", place, read, arrange };
