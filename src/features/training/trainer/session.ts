// One trainer's hold on a training: its lease, its progress, and the folder from which it resumes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client } from "../../../api/client.ts";
import type { Training, TrainingProgress } from "../../../api/trainings.ts";
import { makePrivateFolder, unlessMissing, writeAtomically } from "../../../lib/files.ts";
import { newId } from "../../../lib/ids.ts";
import { repeat } from "../../../lib/repeat.ts";
import { messageOf, storable, truncate } from "../../../lib/text.ts";
import { LEASE_MS } from "../store.ts";
import type { Address } from "./model-server.ts";

const HEARTBEAT_MS = 1000;

export interface State {
  progress: TrainingProgress;
  /** Rounds whose weights are written whole. */
  rounds_done: number;
  context_window: number;
  address: Address;
  /** Of the last round's weights, once there is to be no other. */
  weights_digest?: string;
}

export interface Session {
  api: Client;
  training: Training;
  holder: string;
  /** It holds users' text, and is deleted when the training ends. */
  folder: string;
  state: State;
  /** Aborts on Ctrl-C, and when the training has ended or passed to another trainer. */
  signal: AbortSignal;
  save(): void;
}

/** `fetch` throws a TypeError for an answer that breaks off. */
const isOutage = (error: unknown): boolean =>
  error instanceof ApiError
    ? [0, 502, 503, 504].includes(error.status)
    : error instanceof TypeError && error.message === "terminated";

/** Hours of training must outlast a restart of the service. */
export async function patiently<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      signal.throwIfAborted();
      if (!isOutage(error)) throw error;
      await sleep(HEARTBEAT_MS, undefined, { signal });
    }
  }
}

/** A trainer that was killed keeps its lease for some seconds. */
async function take(report: () => Promise<unknown>, signal: AbortSignal): Promise<void> {
  for (const until = Date.now() + LEASE_MS + 2 * HEARTBEAT_MS; ; await sleep(HEARTBEAT_MS, undefined, { signal })) {
    try {
      return void (await report());
    } catch (error) {
      if (!(error instanceof ApiError && error.status === 409) || Date.now() > until) throw error;
    }
  }
}

/** Whatever stage it had reached, nothing is being served yet. */
function stateIn(file: string, address: Address): State {
  const saved: Partial<State> = JSON.parse(unlessMissing(() => readFileSync(file, "utf8")) ?? "{}");
  const { device = null, rounds = [] } = saved.progress ?? {};
  const progress = { stage: "setup", done: 0, total: 0, error: null, device, rounds } as const;
  return { rounds_done: 0, context_window: 0, address, ...saved, progress };
}

export async function inSession<T>(
  { api, training, folder, address }: Pick<Session, "api" | "training" | "folder"> & Pick<State, "address">,
  stop: AbortSignal,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const [holder, over, file] = [newId("trainer"), new AbortController(), join(folder, "state.json")];
  const [state, signal] = [stateIn(file, address), AbortSignal.any([stop, over.signal])];
  const report = (leaving: boolean): Promise<unknown> =>
    api.call("POST /v1/trainings/:id/heartbeat", {
      params: training,
      body: { holder, progress: state.progress, leaving },
      signal: AbortSignal.timeout(LEASE_MS / 2),
    });
  await take(() => report(false), stop);
  makePrivateFolder(folder);
  const beat = async (): Promise<number> => {
    await report(false).catch((error) => isOutage(error) || over.abort(error));
    return HEARTBEAT_MS;
  };
  const beating = repeat(beat, { signal, retryMs: HEARTBEAT_MS, onFailure: () => {} });
  try {
    const save = (): void => writeAtomically(file, JSON.stringify(state));
    return await work({ api, training, holder, folder, state, signal, save });
  } catch (error) {
    const cause = signal.aborted ? signal.reason : error;
    if (!stop.aborted) state.progress.error = truncate(storable(messageOf(cause)).replace(/\s+/g, " "), 2000);
    throw cause;
  } finally {
    over.abort();
    await beating;
    // Unheard, the lease runs out by itself.
    await report(true).catch(() => {});
  }
}
