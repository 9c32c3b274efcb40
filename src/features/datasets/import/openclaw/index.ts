import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { RunMarks } from "../../../../api/datasets.ts";
import { asObject, asText } from "../../../../lib/json.ts";
import { messageOf } from "../../../../lib/text.ts";
import { OTEL, SPANWHEEL } from "../../../../model/attributes.ts";
import { rootIdOf, spansOfTurn, traceIdFrom } from "../build-spans.ts";
import { type Item, problem, type ReadOptions, type Source, skipped } from "../source.ts";
import { callDrafts, toolUsesOf } from "./calls.ts";
import { DATABASE_FILE, databaseTranscripts } from "./database.ts";
import { type Run, runsOf, timeOf } from "./runs.ts";
import { folderTranscripts, type Transcript } from "./transcripts.ts";
import { turnFacts } from "./turn.ts";

/** The tool call that started a sub-agent. */
interface Spawn {
  traceId: string;
  spanId: string;
  task?: string;
  lineage: RunMarks[];
  isRunning: boolean;
}

const databaseIn = (agentFolder: string): string => join(agentFolder, "agent", DATABASE_FILE);

export const isAgentFolder = (folder: string): boolean =>
  existsSync(databaseIn(folder)) || existsSync(join(folder, "sessions", "sessions.json"));

export function agentFoldersOf(home: string): string[] {
  const agents = join(home, "agents");
  return existsSync(agents) ? readdirSync(agents).map((name) => join(agents, name)) : [];
}

/** A damaged database throws, but only after the files beside it have been listed. */
export function* agentTranscripts(folder: string): Generator<Transcript> {
  let stored: Transcript[] = [];
  try {
    if (existsSync(databaseIn(folder))) stored = databaseTranscripts(databaseIn(folder));
    yield* stored;
  } finally {
    const paths = new Set(stored.map(({ path }) => path));
    yield* folderTranscripts(join(folder, "sessions")).filter(({ path }) => !paths.has(path));
  }
}

async function startOf(transcript: Transcript): Promise<number> {
  try {
    for await (const item of transcript.events()) return (item.type === "json" && timeOf(item.value.timestamp)) || 0;
  } catch {
    // It is reported when the transcript is read.
  }
  return 0;
}

/** Collects transcripts and reads them oldest first: a sub-agent after its spawn, and a fork after its original. */
export class History {
  readonly #transcripts: { transcript: Transcript; options: ReadOptions; start: number }[] = [];
  /** By the sub-agent's run id. */
  readonly #spawns = new Map<string | undefined, Spawn>();

  async add(transcripts: Iterable<Transcript>, options: ReadOptions): Promise<void> {
    for (const transcript of transcripts) {
      this.#transcripts.push({ transcript, options, start: await startOf(transcript) });
    }
  }

  sources(): Source[] {
    return this.#transcripts
      .toSorted((a, b) => a.start - b.start)
      .map(({ transcript, options }) => ({
        format: "openclaw",
        path: transcript.path,
        bytes: transcript.bytes,
        read: () => this.#read(transcript, options),
      }));
  }

  async *#read(transcript: Transcript, options: ReadOptions): AsyncGenerator<Item> {
    for await (const item of runsOf(transcript.events())) {
      try {
        yield item.type === "problem" ? item : this.#build(item, transcript, options);
      } catch (error) {
        yield problem(`the turn that starts here cannot be read: ${messageOf(error)}`, item.line);
      }
    }
  }

  #build(run: Run, transcript: Transcript, { agent, content }: ReadOptions): Item {
    const { entries, runId, lostLines } = run;
    const [first] = entries;
    const start = Math.min(first.writtenAt, timeOf(first.message.timestamp) ?? first.writtenAt);
    const end = entries.reduce((latest, { writtenAt }) => Math.max(latest, writtenAt), start);
    const uses = toolUsesOf(entries);
    const facts = turnFacts(run, uses, transcript);
    const spawn = this.#spawns.get(runId);
    const ownTraceId = traceIdFrom("openclaw", first.key);
    const traceId = spawn?.traceId ?? ownTraceId;
    const lineage = [{ run_id: runId, conversation_id: facts.conversationId, start, end }, ...(spawn?.lineage ?? [])];
    const isRunning = Boolean((run.isLast && transcript.isRunning) || spawn?.isRunning);

    for (const { name, spanId, input, result } of uses) {
      const childId = name === "sessions_spawn" && asText(asObject(result?.details)?.runId);
      if (childId)
        this.#spawns.set(childId, { traceId, spanId, task: asText(asObject(input)?.task), lineage, isRunning });
    }
    // A recorder may yet report it.
    if (isRunning) return skipped("turns that are still running");

    facts.input = spawn?.task ?? facts.input;
    const calls = callDrafts(entries, uses, end);
    const ids = { traceId, spanId: rootIdOf(ownTraceId), parentSpanId: spawn?.spanId };
    const resource = {
      [OTEL.serviceName]: "openclaw",
      [SPANWHEEL.recorder]: "openclaw-history",
      ...(agent && { [SPANWHEEL.agent]: agent }),
    };
    const spans = spansOfTurn({ ...ids, facts, start, end, calls, lostLines }, resource, content);
    return { type: "spans", spans, lineage };
  }
}
