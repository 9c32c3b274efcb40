// The whole way of a training on this machine: train, serve, propose and measure.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../../../api/client.ts";
import type { Cycle } from "../../../api/cycles.ts";
import type { Training } from "../../../api/trainings.ts";
import { clearProgress } from "../../../lib/terminal/progress.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { type CycleStores, followCycle } from "../../loop/index.ts";
import { whileServing } from "./answer-calls.ts";
import { type Address, weightsIn } from "./model-server.ts";
import { enter, keptFolder, trainRounds } from "./rounds.ts";
import { inSession, patiently, type Session } from "./session.ts";

interface Running {
  models: string;
  address: Address;
  json?: boolean;
  /** With it the cycle runs here, so no service needs to be up. */
  store?: CycleStores;
}

const folderOf = (models: string, { id }: Training): string =>
  join(models, encodeURIComponent(id).replaceAll(".", "_"));

/** Their examples are users' text. */
export function removeEnded(models: string, trainings: Training[]): void {
  for (const training of trainings)
    if (training.ending) rmSync(folderOf(models, training), { recursive: true, force: true });
}

async function measure(
  session: Session,
  weights_digest: string,
  { models, address, json, store }: Running,
): Promise<Cycle> {
  const { api, training: params, state, signal } = session;
  enter(session, "measuring");
  const body = { weights_digest, context_window: state.context_window };
  const { release_id, cycle_id } = await patiently(signal, () =>
    api.call("POST /v1/trainings/:id/candidate", { params, body }),
  );
  const { model } = await api.call("GET /v1/releases/:id", { params: { id: release_id ?? "" } });
  console.error(`Proposed as ${release_id}. Cycle ${cycle_id} measures it.`);
  const weights = weightsIn(keptFolder(models, weights_digest), params.options.server);
  return whileServing(session, { ...address, ...body, weights, name: model?.name ?? "" }, (signal) =>
    followCycle(api, cycle_id ?? "", { json, store, signal }),
  );
}

/** After Ctrl-C the training comes back still open. Any other failure leaves it open too, and is thrown. */
export async function runTraining(
  api: Client,
  opened: Training,
  running: Running,
): Promise<{ training: Training; cycle: Cycle | null }> {
  const [stop, params, { models, address }] = [stopSignal(), { id: opened.id }, running];
  let [cycle, failure]: [Cycle | null, unknown] = [null, undefined];
  try {
    cycle = await inSession({ api, training: opened, folder: folderOf(models, opened) }, stop, async (session) => {
      if (opened.release_id && !session.state.weights_digest)
        throw new Error(`its weights are not in ${models}; resume it where it was trained, or cancel it`);
      return measure(session, await trainRounds(session, models, address), running);
    });
  } catch (error) {
    failure = error;
  }
  clearProgress();
  const training = await api.call(cycle?.ending ? "POST /v1/trainings/:id/finish" : "GET /v1/trainings/:id", {
    params,
  });
  removeEnded(models, [training]);
  if (failure && !stop.aborted && !training.ending) throw failure;
  return { training, cycle };
}
