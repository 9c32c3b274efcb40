// Gathers a training's examples in its folder. Each file is written whole, so a kill repeats no finished work.

import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { readdir, rename } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream/promises";
import { ApiError } from "../../../api/client.ts";
import type { Example, Round, Try } from "../../../api/trainings.ts";
import { makePrivateFolder, writeAtomically } from "../../../lib/files.ts";
import { hashOf, seedOf } from "../../../model/hash.ts";
import { SLOTS } from "./model-server.ts";
import { patiently, type Session } from "./session.ts";

type Open = { id: string; trajectory_id: string | null };

const examplesFolder = ({ folder }: Session): string => join(folder, "examples");
const solvedFile = (session: Session, { id }: Open): string => join(examplesFolder(session), `${hashOf(id)}.jsonl`);
const failedFile = ({ folder }: Session, round: number, { id }: Open): string =>
  join(folder, `round-${round}`, "unsolved", hashOf(id));

export async function fetchRecorded(session: Session): Promise<void> {
  const { api, training: params, signal } = session;
  const [file, draft] = [join(examplesFolder(session), "recorded.jsonl"), join(session.folder, "recorded.tmp")];
  if (existsSync(file)) return;
  makePrivateFolder(examplesFolder(session));
  await patiently(signal, async () => {
    const { body } = await api.send("GET /v1/trainings/:id/examples", { params, signal });
    await pipeline(body ?? [], createWriteStream(draft, { mode: 0o600 }));
  });
  await rename(draft, file);
}

async function* gathered(session: Session): AsyncGenerator<Example> {
  const folder = examplesFolder(session);
  for (const name of (await readdir(folder)).filter((name) => name.endsWith(".jsonl")).sort())
    for await (const line of createInterface(createReadStream(join(folder, name)))) yield JSON.parse(line);
}

/** Writes all examples so far into one file, and counts them. */
export async function writeExamples(session: Session, file: string): Promise<Round["examples"]> {
  const counts: Round["examples"] = {};
  async function* lines(): AsyncGenerator<string> {
    for await (const example of gathered(session)) {
      counts[example.kind] = (counts[example.kind] ?? 0) + 1;
      // Half of a surrogate pair is no text to a tokenizer.
      yield `${JSON.stringify(example, (_, value) => (typeof value === "string" ? value.toWellFormed() : value))}\n`;
    }
  }
  await pipeline(lines, createWriteStream(file, { mode: 0o600 }));
  return counts;
}

/** The training tasks that no example shows yet, and that this round has not given up on. */
export async function openTasks(session: Session, round: number): Promise<Open[]> {
  const { api, training: params, signal } = session;
  const shown = new Set<string | null>();
  for await (const { kind, trajectory_id } of gathered(session)) if (kind === "good_turn") shown.add(trajectory_id);
  const { items } = await patiently(signal, () => api.call("GET /v1/trainings/:id/tasks", { params }));
  return items.filter(
    (task) =>
      !shown.has(task.trajectory_id) && ![solvedFile(session, task), failedFile(session, round, task)].some(existsSync),
  );
}

/** Tries each task until a run is good. `onTask` is told whether one was. */
export async function tryTasks(
  session: Session,
  { round, tasks, signal }: { round: number; tasks: Open[]; signal: AbortSignal },
  onTask: (isSolved: boolean) => void,
): Promise<void> {
  const { api, training: params } = session;
  const { tries, seed } = params.options;
  let unscored: Try[] = [];

  async function bestOf({ id }: Open): Promise<Example | null> {
    for (let attempt = 0; attempt < tries; attempt++) {
      const body = { task_id: id, seed: seedOf([seed, round, attempt]) };
      const tried = await patiently(signal, () => api.call("POST /v1/trainings/:id/tries", { params, body, signal }));
      if (tried.example) return tried.example;
      // A dead judge or server would otherwise pass for a model that solves nothing.
      unscored = tried.score === null ? [...unscored, tried] : [];
      if (unscored.length > 2 * SLOTS) throw new Error(`the tries get no score: ${tried.reason}`);
    }
    return null;
  }

  const queue = tasks.values();
  async function work(): Promise<void> {
    for (const task of queue) {
      // A task can be removed or erased meanwhile.
      const example = await bestOf(task).catch((error) =>
        error instanceof ApiError && error.status === 404 ? null : Promise.reject(error),
      );
      if (example) writeAtomically(solvedFile(session, task), `${JSON.stringify(example)}\n`);
      else writeAtomically(failedFile(session, round, task), "");
      onTask(example !== null);
    }
  }
  await Promise.all(Array.from({ length: SLOTS }, work));
}
