// Claude Code's transcripts: a file for each session, and one for each sub-agent unless its lines are among the session's.
import { hash } from "node:crypto";
import { textOf } from "../../../../analysis/content/messages.ts";
import type { RunMarks } from "../../../../api/datasets.ts";
import { asObject, asText, isObject, type JsonObject } from "../../../../lib/json.ts";
import { GEN_AI, OTEL, SPANWHEEL } from "../../../../model/attributes.ts";
import { unknown } from "../../../../model/outcome.ts";
import { rootIdOf, spansItem, traceIdFrom } from "../build-spans.ts";
import type { Reader, RecordFormat } from "../record-format.ts";
import { timeOf } from "../records/values.ts";
import { type Item, type ReadOptions, skipped } from "../source.ts";
import { type Preamble, preambleIn, readLine } from "./claude-code-lines.ts";
import { History } from "./history.ts";
import type { Said } from "./said.ts";
import { toolUsesOf, turnDrafts } from "./turn-spans.ts";

const RESOURCE = { [OTEL.serviceName]: "claude-code" };
/** Its telemetry starts a turn a little before the prompt is written down. */
const LEAD_MS = 1000;

/** A prompt, and what has followed it so far. */
interface Run extends Preamble {
  opening: JsonObject;
  history: History;
  asked: Said[];
  steps: Said[];
  /** The sub-agents that its tool calls named, by the reply. */
  started: Map<Said | undefined, string>;
  isInterrupted?: boolean;
}

interface Thread {
  preamble?: Preamble;
  history: History;
  run?: Run;
}

/** The tool call that started a sub-agent. */
interface Spawn {
  traceId: string;
  spanId: string;
  name?: string;
  lineage: RunMarks[];
}

/** What the sessions of an import tell about the sub-agents, which are read after them. */
interface Known {
  sessions: Set<unknown>;
  /** By the sub-agent's id, and by its task for a call that names none. */
  spawns: Map<unknown, Spawn>;
}

const taskKey = (session: unknown, task: unknown): string => hash("sha256", JSON.stringify([session, task]));

function itemOf(run: Run, { sessions, spawns }: Known, { content }: ReadOptions): Item {
  const { sessionId, agentId, isSidechain, uuid, version, gitBranch } = run.opening;
  const task = textOf(run.asked[0]?.parts);
  const spawn = isSidechain ? (spawns.get(agentId) ?? spawns.get(taskKey(sessionId, task))) : undefined;
  // It would be a turn of its own now, and count again once its session is imported.
  if (isSidechain && !spawn && !sessions.has(sessionId)) return skipped("sub-agents without their session's file");
  if (spawn && agentId) spawns.set(agentId, spawn);
  // A resumed or forked session repeats earlier lines, under the ids that they had.
  const ownId = traceIdFrom("claude-code", uuid);
  const ids = { traceId: spawn?.traceId ?? ownId, spanId: rootIdOf(ownId), parentSpanId: spawn?.spanId };
  const attributes = {
    [GEN_AI.conversationId]: sessionId,
    [GEN_AI.agentName]: spawn?.name,
    [SPANWHEEL.kind]: isSidechain ? "subagent" : undefined,
    "service.version": asText(version),
    "vcs.ref.head.name": content ? asText(gitBranch) : undefined,
  };
  const verdict = run.isInterrupted ? unknown("aborted") : undefined;
  const drafts = turnDrafts({ ...run, ...ids, attributes, verdict, provider: "anthropic" }, content);
  const marks = { conversation_id: asText(sessionId), start: drafts[0].start - LEAD_MS, end: drafts[0].end };
  const lineage = [marks, ...(spawn?.lineage ?? [])];
  for (const { request, spanId, replied } of toolUsesOf({ ...run, ...ids })) {
    const { prompt, subagent_type } = asObject(request.arguments) ?? {};
    const started = { traceId: ids.traceId, spanId, name: asText(subagent_type), lineage };
    if (run.started.has(replied)) spawns.set(run.started.get(replied), started);
    if (/^(Task|Agent)$/.test(request.name)) spawns.set(taskKey(sessionId, prompt), started);
  }
  return { ...spansItem(RESOURCE, drafts), lineage };
}

/** Each block of an answer has a line, and every line repeats the answer's usage so far. */
function addStep({ steps }: Run, said: Said): void {
  const begun = said.responseId && steps.findLast(({ responseId }) => responseId === said.responseId);
  if (!begun) steps.push(said);
  else {
    begun.parts.push(...said.parts);
    begun.finishReason = said.finishReason ?? begun.finishReason;
    if (Number(said.usage?.output_tokens) >= Number(begun.usage?.output_tokens ?? 0)) begun.usage = said.usage;
    if (begun === steps.at(-1)) begun.at = said.at;
  }
}

function open(known: Known, options: ReadOptions): Reader {
  let main: Thread = { history: new History() };
  /** By the sub-agent's id or, in versions without one, by the id of each of its lines. */
  const sides = new Map<unknown, Thread>();
  /** Sub-agents' runs wait for the turn that started them. */
  const waiting: Run[] = [];
  const seen = new Set<unknown>();

  function close(thread: Thread): Item[] {
    const run = thread.run && { ...thread.run, ...thread.preamble };
    thread.run = undefined;
    if (!run) return [];
    const isTurn = run.isInterrupted || run.steps.some(({ role }) => role === "assistant");
    if (isTurn && thread !== main) waiting.push({ ...run, history: run.history.copy() });
    const items = isTurn && thread === main ? [itemOf(run, known, options)] : [];
    if (isTurn) run.history.add([...run.asked, ...run.steps.filter(({ error }) => !error)]);
    return items;
  }

  function end(): Item[] {
    const items = [main, ...new Set(sides.values())].flatMap(close);
    main = { history: new History() };
    sides.clear();
    seen.clear();
    return [...items, ...waiting.splice(0).map((run) => itemOf(run, known, options))];
  }

  function threadOf({ isSidechain, agentId, uuid, parentUuid }: JsonObject): Thread {
    if (!isSidechain) return main;
    const thread = sides.get(agentId ?? parentUuid) ?? { history: new History() };
    sides.set(agentId ?? uuid, thread);
    return thread;
  }

  function add(record: JsonObject): Item[] {
    const { isSidechain, sessionId, uuid, parentUuid } = record;
    if (seen.has(uuid)) return [];
    const line = isObject(record.message) ? readLine(record) : undefined;
    const isNewSession = !isSidechain && line && parentUuid === null && main.run?.opening.sessionId !== sessionId;
    const items = isNewSession ? end() : [];
    const thread = threadOf(record);
    seen.add(uuid);
    if (!isSidechain) known.sessions.add(sessionId);
    thread.preamble = { ...thread.preamble, ...preambleIn(record) };
    if (!line) return items;
    if (record.isCompactSummary === true) {
      thread.history = new History();
      thread.history.add([line.said]);
    }
    if (line.is === "prompt") items.push(...close(thread));
    if (line.is === "interruption" && thread.run) thread.run.isInterrupted = true;
    if (line.is !== "prompt" && line.is !== "step") return items;
    thread.run ??= { opening: record, history: thread.history, asked: [], steps: [], started: new Map() };
    if (line.is === "prompt") thread.run.asked.push(line.said);
    else addStep(thread.run, line.said);
    const started = asText(asObject(record.toolUseResult)?.agentId);
    if (started) thread.run.started.set(line.said, started);
    return items;
  }
  return { add, end };
}

/** One for each import. */
export function claudeCode(): RecordFormat {
  const known: Known = { sessions: new Set(), spawns: new Map() };
  return {
    format: "claude-code",
    noun: "a line of a Claude Code transcript",
    fits: (line) => "sessionId" in line && "uuid" in line && "parentUuid" in line && "isSidechain" in line,
    // Titles, snapshots of files and the like, of which each version has more kinds.
    ignores: ({ type }) => typeof type === "string",
    // Oldest first, since a sub-agent may start another.
    orderOf: ({ isSidechain, timestamp }) => (isSidechain ? (timeOf(timestamp) ?? 1) : 0),
    open: (options) => open(known, options),
  };
}
