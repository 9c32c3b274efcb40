// The whole way of a training on this machine: train, serve, propose and measure.

import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "../../../api/client.ts";
import type { Cycle } from "../../../api/cycles.ts";
import type { Training } from "../../../api/trainings.ts";
import { clearProgress } from "../../../lib/terminal/progress.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { type CycleStores, followCycle } from "../../loop/index.ts";
import { modelNameOf } from "../model-name.ts";
import { whileServing } from "./answer-calls.ts";
import { type Address, weightsIn } from "./model-server.ts";
import { enter, keptFolder, trainRounds } from "./rounds.ts";
import { inSession, patiently, type Session } from "./session.ts";

interface Running {
  models: string;
  /** For a first start, and what was typed this time. */
  address: Address;
  typed: Partial<Address>;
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

/** The server is up before the cycle begins, since workers call it at its own address. */
function measure(session: Session, weights_digest: string, { models, json, store }: Running): Promise<Cycle> {
  const { api, training: params, state } = session;
  const body = { weights_digest, context_window: state.context_window };
  const weights = weightsIn(keptFolder(models, weights_digest), params.options.server);
  const serving = { ...state.address, ...body, weights, name: modelNameOf(params.agent, weights_digest) };
  return whileServing(session, serving, async (signal) => {
    enter(session, "measuring");
    const proposed = await patiently(signal, () => api.call("POST /v1/trainings/:id/candidate", { params, body }));
    console.error(`Proposed as ${proposed.release_id}. Cycle ${proposed.cycle_id} measures it.`);
    return patiently(signal, () => followCycle(api, proposed.cycle_id ?? "", { json, store, signal }));
  });
}

/** After Ctrl-C the training comes back still open. Any other failure leaves it open too, and is thrown. */
export async function runTraining(
  api: Client,
  opened: Training,
  running: Running,
): Promise<{ training: Training; cycle: Cycle | null }> {
  const [stop, params, { models, address, typed }] = [stopSignal(), { id: opened.id }, running];
  let [cycle, failure]: [Cycle | null, unknown] = [null, undefined];
  try {
    cycle = await inSession(
      { api, training: opened, folder: folderOf(models, opened), address },
      stop,
      async (session) => {
        const { host, port } = session.state.address;
        session.state.address = { host: typed.host ?? host, port: typed.port ?? port };
        if (opened.release_id && !session.state.weights_digest)
          throw new Error(`its weights are not in ${models}; resume it where it was trained, or cancel it`);
        return measure(session, await trainRounds(session, models), running);
      },
    );
  } catch (error) {
    failure = error;
  }
  clearProgress();
  const route = cycle?.ending ? "POST /v1/trainings/:id/finish" : "GET /v1/trainings/:id";
  const training = await patiently(stop, () => api.call(route, { params }));
  removeEnded(models, [training]);
  if (failure && !stop.aborted && !training.ending) throw failure;
  return { training, cycle };
}
