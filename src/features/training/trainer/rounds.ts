// The rounds of a training: gather examples, train on them, and write the weights that the next round tries with.
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describeExamples, describeLoss, STAGE_TITLES } from "../../../api/training-text.ts";
import type { Round, TrainingProgress } from "../../../api/trainings.ts";
import { fileDigest } from "../../../lib/file-digest.ts";
import { makePrivateFolder } from "../../../lib/files.ts";
import { clearProgress, showProgress } from "../../../lib/terminal/progress.ts";
import { whileServing } from "./answer-calls.ts";
import { trainingPython } from "./environment.ts";
import { fetchRecorded, openTasks, tryTasks, writeExamples } from "./gather.ts";
import { weightsIn } from "./model-server.ts";
import { runJob, type TrainerEvent } from "./python-job.ts";
import type { Session } from "./session.ts";

/** Of the longest example, so that a served conversation has room to grow. */
const CONTEXT_FACTOR = 2;
/** Without a terminal, so many lines tell of a round's steps. */
const LOGGED_STEPS = 5;

/** Round 0 is the base model. */
const outputOf = ({ folder }: Session, round: number): string => join(folder, `round-${round}`, "out");

export const keptFolder = (models: string, digest: string): string => join(models, digest.slice("sha256:".length));

export function enter({ state }: Session, stage: TrainingProgress["stage"], done = 0, total = 0, note = ""): void {
  Object.assign(state.progress, { stage, done, total });
  showProgress(`${STAGE_TITLES[stage]}${note}`, done, total);
}

function say(text: string): void {
  clearProgress();
  console.error(text);
}

function follow(session: Session, round: Round, event: TrainerEvent): void {
  const { state, training } = session;
  if (event.event === "model") {
    state.progress.device = event.device;
    state.context_window = Math.min(event.context, CONTEXT_FACTOR * training.options.max_length);
  } else if (event.event === "examples") {
    round.left_out = event.left_out;
  } else if (event.event === "begin") {
    round.losses = round.losses.filter(({ method, step }) => method !== event.method || step <= event.step);
    if (event.step > 0) say(`  Resuming from the checkpoint at step ${event.step} of ${event.steps}.`);
    enter(session, "training", event.step, event.steps);
  } else if (event.event === "step") {
    const loss = round.losses.at(-1)?.loss.toFixed(3);
    enter(session, "training", event.step, event.steps, loss ? `, loss ${loss}` : "");
  } else if (event.event === "loss") {
    const { method, step, loss } = event;
    round.losses.push({ method, step, loss });
    session.save();
    if (!process.stderr.isTTY && step % Math.ceil(state.progress.total / LOGGED_STEPS) === 0)
      say(`  Step ${step} of ${state.progress.total}: loss ${loss.toFixed(3)}`);
  } else if (event.event === "saving") {
    enter(session, "saving");
  }
}

async function tryWithLastWeights(session: Session, number: number, round: Round): Promise<void> {
  const { training, state } = session;
  const { base, server, max_length } = training.options;
  const tasks = await openTasks(session, number);
  if (tasks.length === 0) return;
  const out = outputOf(session, number - 1);
  if (number === 1)
    await runJob({ base, server, max_length, out }, session.signal, (event) => follow(session, round, event));

  const total = round.tasks_tried + tasks.length;
  enter(session, "tries", round.tasks_tried, total);
  const serving = {
    ...state.address,
    weights: weightsIn(out, server),
    name: training.id,
    context_window: state.context_window,
  };
  await whileServing(session, serving, (signal) =>
    tryTasks(session, { round: number, tasks, signal }, (isSolved) => {
      round.tasks_solved += Number(isSolved);
      enter(session, "tries", ++round.tasks_tried, total);
      session.save();
    }),
  );
  say(
    `Round ${number}: the model solved ${round.tasks_solved} of the ${round.tasks_tried} training tasks that it tried.`,
  );
}

/** False if it had nothing new to learn from. */
async function runRound(session: Session, number: number): Promise<boolean> {
  const { training, state } = session;
  const { base, server, max_length, epochs, learning_rate, batch_size, seed } = training.options;
  state.progress.rounds[number - 1] ??= { examples: {}, left_out: 0, tasks_tried: 0, tasks_solved: 0, losses: [] };
  const [round, folder] = [state.progress.rounds[number - 1] as Round, join(session.folder, `round-${number}`)];
  const examples = join(folder, "examples.jsonl");

  // A checkpoint belongs to the examples that it began on.
  if (!existsSync(examples)) {
    const draft = `${examples}.tmp`;
    makePrivateFolder(folder);
    if (training.options.tries > 0) await tryWithLastWeights(session, number, round);
    if (number > 1 && round.tasks_solved === 0) return false;
    round.examples = await writeExamples(session, draft);
    if (Object.keys(round.examples).length === 0) return false;
    session.save();
    renameSync(draft, examples);
  }

  say(`Round ${number}: training on ${describeExamples(round.examples)}.`);
  enter(session, "training");
  const earlier = number > 1 ? join(outputOf(session, number - 1), "adapter") : undefined;
  const files = { out: outputOf(session, number), training: { examples, checkpoints: folder, earlier } };
  const job = { base, server, max_length, epochs, learning_rate, batch_size, seed: seed + number, ...files };
  await runJob(job, session.signal, (event) => follow(session, round, event));
  say(`Round ${number}: ${describeLoss(round)}, on the ${state.progress.device}.`);
  state.rounds_done = number;
  session.save();
  rmSync(join(session.folder, `round-${number - 1}`), { recursive: true, force: true });
  return true;
}

/** Leaves the weights under their digest in `models`, and gives that digest. */
export async function trainRounds(session: Session, models: string): Promise<string> {
  const { training, state } = session;
  if (!state.weights_digest) {
    enter(session, "examples");
    await fetchRecorded(session);
    enter(session, "setup");
    await trainingPython(session.signal);
    while (state.rounds_done < training.options.rounds && (await runRound(session, state.rounds_done + 1)));
    if (state.rounds_done === 0)
      throw new Error("there is nothing to learn from: no recorded turn outside the holdout went well, and no try did");
    if (state.rounds_done < training.options.rounds)
      say(`Round ${state.rounds_done + 1} found nothing new to learn from.`);
    state.weights_digest = await fileDigest(weightsIn(outputOf(session, state.rounds_done), training.options.server));
    session.save();
  }
  const kept = keptFolder(models, state.weights_digest);
  if (!existsSync(kept)) renameSync(outputOf(session, state.rounds_done), kept);
  return state.weights_digest;
}
