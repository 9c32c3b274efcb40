// Agent Flywheel keeps a folder for each turn, named after it.
import { existsSync, readFileSync, statSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { decodeText } from "../../../../lib/decode-text.ts";
import { asText } from "../../../../lib/json.ts";
import { OTEL, SPANWHEEL } from "../../../../model/attributes.ts";
import { isCalledInside } from "../../../../model/openclaw/tool-search.ts";
import { ok, unknown } from "../../../../model/outcome.ts";
import {
  type CallDraft,
  rootIdOf,
  spanIdFrom,
  spansOfTurn,
  TICK,
  type TurnDraft,
  traceIdFrom,
} from "../build-spans.ts";
import { contentOf, fileInput, MAX_RECORD_BYTES, TOO_LARGE } from "../bytes.ts";
import { type JsonLine, jsonLinesOf } from "../lines.ts";
import { type Item, type Problem, problem, type ReadOptions, type Source, skipped } from "../source.ts";
import { type CapturedCall, readCall } from "./calls.ts";

const [TEXTS, CALLS] = ["turns.jsonl", "tool_calls.jsonl"];
const NAME = "agent-flywheel";
const MAX_ID_BYTES = 1024;

export const isCaptureFile = (name: string): boolean => name === TEXTS || name === CALLS;

/** `accept` returns what is wrong with a line, if anything. */
async function readLines(path: string, accept: (item: JsonLine) => string | undefined): Promise<Problem[]> {
  if (!existsSync(path)) return [];
  const input = fileInput(path);
  if (input.size > MAX_RECORD_BYTES) throw new Error(`${basename(path)} is ${TOO_LARGE}`);
  const problems: Problem[] = [];
  for await (const item of jsonLinesOf(contentOf(input))) {
    const fault = item.type === "problem" ? item.message : accept(item);
    if (fault) problems.push({ ...problem(fault, item.line), path });
  }
  return problems;
}

function idIn(path: string): string | undefined {
  const size = statSync(path, { throwIfNoEntry: false })?.size;
  return size && size <= MAX_ID_BYTES ? asText(decodeText(readFileSync(path)).trim()) : undefined;
}

/** Under OpenClaw's Tool Search a call is captured twice. Its wrapper counts only for a failure of its own. */
function withoutWrappers(calls: CapturedCall[]): CapturedCall[] {
  const hasFailed = ({ facts }: CapturedCall): boolean => facts.ending.verdict.outcome === "failed";
  let inner: CapturedCall[] = [];
  return calls.filter((call) => {
    const inside = inner.filter(({ facts }) => isCalledInside(facts.callId, call.facts.callId));
    for (const { facts } of inside) facts.wrapperCallId = call.facts.callId;
    // A call ends just before its wrapper, so only the latest few need looking at.
    inner = [...inner.slice(-255), call];
    return inside.length === 0 || (hasFailed(call) && !inside.some(hasFailed));
  });
}

/** A capture holds no times but its files', so the calls are laid end to end up to the last write. */
function layOut(calls: CapturedCall[], traceId: string, end: number): CallDraft[] {
  let time = calls.reduce((start, { latency }) => start - latency - TICK, end);
  return calls.map(({ facts, latency, line }) => {
    const start = time;
    time += latency + TICK;
    return { facts, spanId: spanIdFrom(traceId, line), start, end: start + latency };
  });
}

async function* readTurn(folder: string, end: number, { agent, content }: ReadOptions): AsyncGenerator<Item> {
  const texts: { task?: string; answer?: string; conversation?: string } = {};
  const captured: CapturedCall[] = [];
  const problems = [
    ...(await readLines(join(folder, TEXTS), ({ value: { kind, text, conversation_id } }) => {
      if ((kind !== "task" && kind !== "answer") || typeof text !== "string") {
        return 'a line needs a "kind" of task or answer, and a "text"';
      }
      texts[kind] = asText(text);
      texts.conversation ??= asText(conversation_id);
      return undefined;
    })),
    ...(await readLines(join(folder, CALLS), (item) => {
      const call = readCall(item);
      if (call) captured.push(call);
      return call ? undefined : 'a line needs a "name", and an "outcome" of ok, failed or unknown';
    })),
  ];
  yield* problems;
  if (!texts.task && !texts.answer && captured.length === 0) return yield skipped("turn folders with nothing in them");

  const runId = basename(resolve(folder));
  const conversationId = idIn(join(folder, "conversation_id")) ?? texts.conversation;
  // An application names its turns, and two may both use "1".
  const traceId = traceIdFrom(NAME, runId, conversationId, texts.task);
  const calls = layOut(withoutWrappers(captured), traceId, end);
  const [agentName, ...otherAgents] = new Set(captured.flatMap((call) => call.agentName ?? []));
  const turn: TurnDraft = {
    facts: {
      type: "turn",
      kind: "user",
      ending: { verdict: texts.answer ? ok("answer") : unknown() },
      agentName: otherAgents.length === 0 ? agentName : undefined,
      runId,
      conversationId,
      taskId: existsSync(join(folder, "task_id.conflict")) ? undefined : idIn(join(folder, "task_id")),
      input: texts.task,
      output: texts.answer,
    },
    traceId,
    spanId: rootIdOf(traceId),
    start: calls[0]?.start ?? end,
    end,
    calls,
    lostLines: problems.length,
    lacksCalls: !existsSync(join(folder, CALLS)),
  };
  const spans = spansOfTurn(turn, { [OTEL.serviceName]: NAME, [SPANWHEEL.agent]: agent ?? NAME }, content);
  yield { type: "spans", spans, lineage: [{ run_id: runId, start: turn.start, end }] };
}

export function flywheelSource(folder: string, options: ReadOptions): Source {
  const files = [TEXTS, CALLS].flatMap((name) => statSync(join(folder, name), { throwIfNoEntry: false }) ?? []);
  const lastWrite = Math.floor(Math.max(...files.map(({ mtimeMs }) => mtimeMs)));
  return {
    format: "flywheel",
    path: folder,
    bytes: files.reduce((sum, { size }) => sum + size, 0),
    read: () => readTurn(folder, lastWrite, options),
  };
}
