import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, type Client } from "../../../api/client.ts";
import type { Cycle } from "../../../api/cycles.ts";
import { clearProgress, showProgress } from "../../../lib/terminal/progress.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { describeEdit } from "../../releases/index.ts";
import { describeHoldout } from "../cycles/notes.ts";
import { newHolder, runCycle } from "../cycles/run.ts";
import type { CycleStores } from "../cycles/stores.ts";
import { isLargeEnough } from "../gates/ledger.ts";
import { describeCycle } from "./cycle-text.ts";

export interface Following {
  /** Prints no ending, for a caller that prints JSON. */
  json?: boolean;
  /** With it, the cycle runs in this process unless another has it, so no service needs to be running it. */
  store?: CycleStores;
  /** Whoever took its lease on opening it. */
  holder?: string;
  /** Ctrl-C by default. */
  signal?: AbortSignal;
}

const POLL_MS = 300;
const STAGE_TITLES = {
  plan: "Planning",
  search: "Searching",
  tournament: "Tournament",
  holdout: "Holdout",
  gates: "Gates",
};

async function read(api: Client, id: string): Promise<Cycle> {
  const { arms, changes, ...cycle } = await api.call("GET /v1/cycles/:id", { params: { id } });
  return cycle;
}

/** A cycle outlasts a restart of its service, and so does following it. */
const latest = (api: Client, known: Cycle): Promise<Cycle> =>
  read(api, known.id).catch((error) => {
    if (error instanceof ApiError && [0, 502, 503, 504].includes(error.status)) return known;
    throw error;
  });

async function showUntilEnded(api: Client, id: string, following: Following): Promise<Cycle> {
  const { store, holder = newHolder(), signal = stopSignal() } = following;
  let running: Promise<unknown> | undefined;
  let hasBegun = false;
  try {
    for (let cycle = await read(api, id); ; cycle = await latest(api, cycle)) {
      if (cycle.ending || signal.aborted) return cycle;
      // A store outage only delays the cycle; anything else ends it, and shows in its note.
      running ??=
        store &&
        runCycle(store, { id, holder }, signal)
          .catch(() => {})
          .finally(() => {
            running = undefined;
          });
      if (cycle.progress) {
        const { holdout, stage, done, total } = cycle.progress;
        // A holdout that can show nothing ends the cycle, whose note says so.
        if (!hasBegun && isLargeEnough(holdout)) console.error(describeHoldout(holdout));
        hasBegun = true;
        showProgress(STAGE_TITLES[stage], done, total);
      }
      await sleep(POLL_MS);
    }
  } finally {
    clearProgress();
    await running;
  }
}

async function reportOn(api: Client, cycle: Cycle): Promise<string> {
  const result = cycle.ending?.result;
  if (!result?.candidate) return describeCycle(cycle, null, "");
  const { changes } = await api.call("GET /v1/cycles/:id", { params: cycle });
  return describeCycle(cycle, changes, await describeEdit(api, cycle.agent, result.candidate.prompt));
}

/** Shows a cycle's progress in the terminal, and then its ending. After Ctrl-C the cycle comes back still open. */
export async function followCycle(api: Client, id: string, following: Following = {}): Promise<Cycle> {
  const cycle = await showUntilEnded(api, id, following);
  if (!following.json) console.log(await reportOn(api, cycle));
  return cycle;
}
