import { asObject, asText, type JsonObject } from "../../../../lib/json.ts";
import { MAX_RECORD_BYTES, TOO_LARGE } from "../bytes.ts";
import type { JsonLine } from "../lines.ts";
import { type Problem, problem } from "../source.ts";
import type { Events } from "./transcripts.ts";

/** A message of a transcript. `key` stays the same wherever the host copies it, as into a fork or an archive. */
export interface Entry {
  key: string;
  message: JsonObject;
  writtenAt: number;
}

/** The messages of one run, from what was asked to the last word. */
export interface Run {
  type: "run";
  entries: [Entry, ...Entry[]];
  line: number;
  size: number;
  lostLines: number;
  runId?: string;
  sessionId?: string;
  isLast?: boolean;
}

export const NESTED_TOOL = "openclaw.nested-tool.v1";
const ROLES = /^(user|assistant|toolResult|custom|system|hookMessage|bashExecution|(branch|compaction)Summary)$/;
/** Assistant messages that the host writes itself, such as its copy of what a channel was sent. */
const HOST_MODELS = new Set<unknown>(["delivery-mirror", "gateway-injected"]);
/** Messages that may wait for a reply before the oldest counts as unanswered. */
const MAX_WAITING = 20;
const [EARLIEST, LATEST] = [Date.UTC(2000, 0), Date.UTC(2200, 0)];

export function timeOf(value: unknown): number | undefined {
  const time = typeof value === "string" ? Date.parse(value) : value;
  return typeof time === "number" && time > EARLIEST && time < LATEST ? time : undefined;
}

const isPartOfRun = ({ role, model, customType }: JsonObject): boolean =>
  role === "user" ||
  role === "toolResult" ||
  (role === "assistant" && !HOST_MODELS.has(model)) ||
  customType === NESTED_TOOL;

/** A transcript marks no turns: a user's message or a new run id starts one. */
class RunSplitter {
  #sessionId?: string;
  /** The run that is getting replies, then each message that has had none yet. */
  #open: Run[] = [];

  *feed({ value, line, size }: JsonLine): Generator<Run | Problem> {
    if (value.type === "session") this.#sessionId ??= asText(value.id);
    if (!asText(value.type)) return yield this.lose(problem('not a transcript event: it has no "type"', line));
    if (value.type !== "message") return;
    const message = asObject(value.message);
    const writtenAt = timeOf(value.timestamp) ?? timeOf(message?.timestamp);
    if (!message || !writtenAt) return yield this.lose(problem('the event lacks a "message" or a valid time', line));
    if (!ROLES.test(asText(message.role) ?? "")) return yield this.lose(problem("the message's role is unknown", line));
    if (!isPartOfRun(message)) return;

    const entry = { key: `${asText(value.id)} ${writtenAt}`, message, writtenAt };
    const runId = message.role === "user" ? undefined : asText(asObject(message.__openclaw)?.runId);
    // A message that arrives during a run steers it, and the run goes on.
    const [first, ...steering] = this.#open;
    if (runId !== undefined && runId === first?.runId) {
      for (const { entries } of steering) first.entries.push(...entries);
      this.#open = [first];
    }
    const last = this.#open.at(-1);
    const isOtherRun = runId !== undefined && runId !== (last?.runId ?? runId);
    if (!last || message.role === "user" || isOtherRun) {
      this.#open.push({ type: "run", entries: [entry], line, size, lostLines: 0, runId, sessionId: this.#sessionId });
    } else {
      last.runId ??= runId;
      last.size += size;
      if (last.size <= MAX_RECORD_BYTES) last.entries.push(entry);
    }
    yield* this.#release(message.role === "user" ? MAX_WAITING : 1);
  }

  lose(fault: Problem): Problem {
    const run = this.#open.at(-1);
    if (run) run.lostLines++;
    return fault;
  }

  *finish(): Generator<Run | Problem> {
    const last = this.#open.at(-1);
    if (last) last.isLast = true;
    yield* this.#release(0);
  }

  *#release(keep: number): Generator<Run | Problem> {
    for (const run of this.#open.splice(0, Math.max(0, this.#open.length - keep))) {
      yield run.size > MAX_RECORD_BYTES ? problem(`the turn that starts here is ${TOO_LARGE}`, run.line) : run;
    }
  }
}

export async function* runsOf(events: Events): AsyncGenerator<Run | Problem> {
  const splitter = new RunSplitter();
  for await (const item of events) {
    if (item.type === "problem") yield splitter.lose(item);
    else yield* splitter.feed(item);
  }
  yield* splitter.finish();
}
