import { z } from "zod";
import { indexedName } from "../../analysis/outline.ts";
import type { Log } from "../../lib/log.ts";
import { AgentName, plainText, TraceId } from "../../model/fields.ts";
import { Indexer } from "../../pipeline/indexer.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";

export const SUBJECT_TYPES = ["trace", "conversation", "user"] as const;
const MAX_ID_LENGTH = 4096;

/** Whose data is to go. */
export const Subject = z
  .strictObject({
    type: z.enum(SUBJECT_TYPES),
    id: plainText(MAX_ID_LENGTH).min(1).describe("A user is 42, telegram:42 on one channel, or :42 on none"),
    agent: AgentName.optional().describe("Looks for the conversation or user under this agent alone"),
  })
  .refine(({ type, id }) => type !== "trace" || TraceId.safeParse(id).success, {
    path: ["id"],
    error: "a trace's id is 32 hex digits",
  })
  .refine(({ type, agent }) => type !== "trace" || agent === undefined, {
    path: ["agent"],
    error: "a trace is erased whole, whichever agents it holds",
  });
export type Subject = z.infer<typeof Subject>;

/** How many of each thing went, or would go. */
export interface Erased {
  traces: number;
  turns: number;
  /** Turns that are not the subject's, and go because they share a trace with one that is. */
  other_turns: number;
  feedback: number;
  memories: number;
  lessons: number;
  tasks: number;
  rollouts: number;
  /** Written from the subject's turns, and kept, because only an operator changes what a release serves. */
  served_lessons: string[];
  /** No copy is left in the database's files. */
  files_rewritten: boolean;
}

export interface ErasureOptions {
  actor: string;
  dryRun?: boolean;
  /** False leaves the copies in the files to a later erasure. */
  rewriteFiles?: boolean;
  log: Log;
}

export interface ErasureStore {
  /** What `erase` would do now. Both refuse a user's id that several people have. */
  preview(subject: Subject): Promise<Erased>;
  /** Works in short commits. One that is interrupted is finished by erasing the subject again. */
  erase(subject: Subject, actor: string, rewriteFiles?: boolean): Promise<Erased>;
  countExpired(before: Date): Promise<number>;
  /** Removes the traces whose last span came before the time, with what refers to them. Gives their number. */
  expire(before: Date, signal?: AbortSignal): Promise<number>;
  /** Clears the files of what any change removed. Call it once, after the last. False on PostgreSQL, where it cannot. */
  wipe(): Promise<boolean>;
}

/** A user is often on a turn's last span, and an earlier version found fewer, so what has not been read is derived first. */
export async function deriveUnread(stores: TrajectoryStores, log: Log): Promise<void> {
  const indexer = await Indexer.open(stores, log);
  // Bounded, since under steady ingest some trace is always waiting.
  let steps = await stores.traces.countStale((await indexer.refresh()).generation);
  while (steps-- > 0 && (await stores.traces.hasUnread()) && (await indexer.step()));
}

export async function eraseSubject(
  stores: TrajectoryStores & { erasure: ErasureStore },
  given: Subject,
  { actor, dryRun, rewriteFiles, log }: ErasureOptions,
): Promise<Erased> {
  // A long id is cut in the store as it is here.
  const subject = { ...given, id: given.type === "trace" ? given.id.toLowerCase() : indexedName(given.id) };
  await deriveUnread(stores, log);
  return dryRun ? stores.erasure.preview(subject) : stores.erasure.erase(subject, actor, rewriteFiles);
}
