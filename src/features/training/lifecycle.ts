// A training's beginning and end in the service. It proposes its weights, and never activates them.

import { isDeepStrictEqual } from "node:util";
import { Proposal } from "../../api/proposal.ts";
import type { Training, TrainingOptions } from "../../api/trainings.ts";
import { Refusal } from "../../lib/errors.ts";
import { requireVisible } from "../../model/caller.ts";
import type { NewEntry } from "../ledger/index.ts";
import { openCycle, planCycle, readLoopSettings, requireMeasurable } from "../loop/index.ts";
import { propose } from "../releases/index.ts";
import { modelNameOf } from "./model-name.ts";
import type { TrainingStores } from "./stores.ts";

const MAX_TOKENS = 4096;

export const entryOf = ({ id, agent, options, started_by }: Training): NewEntry => ({
  id,
  kind: "training",
  name: options.base,
  agent,
  created_by: started_by,
});

export async function requireTraining(stores: TrainingStores, id: string, agent: string | null): Promise<Training> {
  return requireVisible(await stores.trainings.get(id), agent, "training");
}

export async function requireOpen(stores: TrainingStores, id: string, agent: string | null): Promise<Training> {
  const training = await requireTraining(stores, id, agent);
  if (training.ending) throw new Refusal("conflict", `the training has ended. ${training.ending.note}`);
  return training;
}

/** What would stop the measurement is refused now, and not after hours of training. */
export async function openTraining(
  stores: TrainingStores,
  agent: string,
  options: TrainingOptions,
  actor: string,
): Promise<Training> {
  const [newest] = await stores.trainings.list(agent, 1);
  if (!newest || newest.ending) await requireMeasurable(stores, agent, options.goal, options.base);
  const training = await stores.trainings.open(agent, options, actor);
  const other = Object.entries(training.options).find(
    ([name, value]) => !isDeepStrictEqual(value, options[name as keyof TrainingOptions]),
  );
  if (other) {
    const problem = `training ${training.id} is still open, with ${other[0]} ${other[1]}`;
    throw new Refusal("conflict", `${problem}; give the same options to resume it, or cancel it`);
  }
  return training;
}

interface Weights {
  weights_digest: string;
  context_window: number;
}

/** The active prompt stays, since the model was trained under it. */
async function proposeWeights(
  stores: TrainingStores,
  training: Training,
  weights: Weights,
  sender: string,
): Promise<string> {
  const { id, agent, options, started_by } = training;
  const { weights_digest, context_window } = weights;
  const name = modelNameOf(agent, weights_digest);
  const { agent_model } = await readLoopSettings(stores.settings, agent);
  const max_tokens = agent_model?.max_tokens ?? Math.min(MAX_TOKENS, Math.ceil(context_window / 2));
  await stores.ledger.record(entryOf(training), []);
  await stores.ledger.link(id, { agent, name, weights_digest }, started_by, options.base_digest);
  const proposal = Proposal.parse({
    prompt: (await stores.releases.active(agent))?.prompt ?? null,
    model: { name, base_url: options.base_url, max_tokens, ...weights },
    note: `Trained from ${options.base} in ${id}`,
  });
  return (await propose(stores, agent, proposal, started_by, [sender])).id;
}

/** Asked again, it does only what is missing. */
export async function measureWeights(
  stores: TrainingStores,
  training: Training,
  weights: Weights,
  sender: string,
): Promise<void> {
  const { id, agent, options, started_by } = training;
  const release_id = training.release_id ?? (await proposeWeights(stores, training, weights, sender));
  await stores.trainings.note(id, { release_id });
  const { model } = (await stores.releases.get(release_id)) ?? {};
  if (!model || !("base_url" in model) || model.weights_digest !== weights.weights_digest)
    throw new Refusal("conflict", "this training has proposed other weights; cancel it, and train again");
  if (training.cycle_id) return;
  const plan = await planCycle(
    stores,
    agent,
    { candidate: release_id, goal: options.goal },
    { id, base: options.base },
  );
  await stores.trainings.note(id, { cycle_id: (await openCycle(stores, agent, plan, started_by)).id });
}

export async function finishTraining({ cycles, trainings }: TrainingStores, { id, cycle_id }: Training): Promise<void> {
  const ending = cycle_id && (await cycles.get(cycle_id))?.ending;
  if (!ending) throw new Refusal("conflict", "its weights have not been measured yet");
  const { status, note } = ending;
  await trainings.end(id, { status: status === "measured" || status === "cancelled" ? status : "failed", note });
}

/** The cycle ends first, or it would score the calls that then go unanswered. */
export async function cancelTraining(
  { cycles, trainings }: Pick<TrainingStores, "cycles" | "trainings">,
  id: string,
  note: string,
): Promise<void> {
  const { cycle_id } = (await trainings.get(id)) ?? {};
  if (cycle_id) await cycles.end(cycle_id, { status: "cancelled", note, release_id: null, result: null });
  await trainings.end(id, { status: "cancelled", note });
}
