// Replays a training task on the model that is being trained. A good run becomes an example.

import type { CellResult } from "../../../api/campaigns.ts";
import type { HistoryMessage } from "../../../api/messages.ts";
import type { Run, RunToolCall } from "../../../api/rollouts.ts";
import type { StoredTask } from "../../../api/tasks.ts";
import type { Message, Training, Try } from "../../../api/trainings.ts";
import { Refusal } from "../../../lib/errors.ts";
import { messageOf } from "../../../lib/text.ts";
import { seedOf } from "../../../model/hash.ts";
import { maskerFor } from "../../../model/masks.ts";
import { holdoutOf } from "../../datasets/index.ts";
import { sourceOfTask, sourceOfTurn } from "../../ledger/index.ts";
import {
  armOf,
  type ChatRequest,
  GOOD_JUDGEMENT,
  judgesOf,
  meteredRuns,
  readLoopSettings,
  replayDispatch,
  runCampaign,
  stager,
  wireName,
} from "../../loop/index.ts";
import { Recordings, runnable } from "../../tasks/index.ts";
import { entryOf } from "../lifecycle.ts";
import type { TrainingStores } from "../stores.ts";
import { asMessage, learned, turnsInHistory } from "./messages.ts";
import { tryJudges } from "./try-judges.ts";

/** Tries must differ, whatever the agent's own temperature is. */
const TEMPERATURE = 0.8;
/** For a reply, unless `agent_model` says. A small model can go on until its context is full. */
const MAX_TOKENS = 1024;

/** Checks that only forbid things are met by doing nothing, which must not be learned. */
function asksForWork({ expect }: StoredTask): boolean {
  const { answer_equals, answer_contains, tools_called, calls, avoid_calls, tools_succeed } = expect ?? {};
  const lists = [answer_equals, answer_contains, tools_called, calls, avoid_calls];
  return Boolean(tools_succeed) || lists.some((one) => one?.length);
}

export async function tasksToTry(stores: TrainingStores, { agent, options }: Training): Promise<StoredTask[]> {
  const { judge } = await readLoopSettings(stores.settings, agent);
  return (await stores.tasks.list(agent))
    .filter((task) => task.split === "train" && (judge || asksForWork(task)))
    .sort((a, b) => seedOf(a.id) - seedOf(b.id))
    .slice(0, options.max_examples);
}

const isGood = ({ score, verified, judged }: CellResult): boolean =>
  score !== null && (verified ?? 1) === 1 && (judged ?? 1) >= GOOD_JUDGEMENT;

/** `sent` is the run's last request. What the model wrote in reply is in the run. */
function stepsOf(sent: Message[], { output, tool_calls }: Run): Message[] {
  const calls = [...(tool_calls ?? [])];
  const start = sent.findLastIndex(({ role }) => role === "user") + 1;
  const weighed = (message: Message, made: RunToolCall[]): Message =>
    message.role === "assistant" && made.every(({ outcome }) => outcome !== "failed") ? learned(message) : message;
  const steps = sent.slice(start).map((message) => weighed(message, calls.splice(0, message.tool_calls?.length ?? 0)));
  const asked = calls.map(({ name, arguments: given }, at) => ({
    id: `last${at}`,
    type: "function",
    function: { name: wireName(name), arguments: given },
  }));
  const last = { role: "assistant", content: output ?? "", ...(asked.length > 0 && { tool_calls: asked }) } as const;
  return [...sent.slice(0, start), ...steps, weighed(last, calls)];
}

/** Refuses a task at once, or gives the try to run. */
export type Trier = (taskId: string) => Promise<(seed: number, signal: AbortSignal) => Promise<Try>>;

/** It reads the recordings once, so keep it for as long as the training tries tasks. */
export async function trierFor(stores: TrainingStores, training: Training): Promise<Trier> {
  const { id, agent, options } = training;
  const [settings, masked] = [await readLoopSettings(stores.settings, agent), await maskerFor(stores, agent)];
  const [recordings, holdout] = [
    new Recordings(stores, agent),
    await holdoutOf(stores, [agent], ["validation", "holdout"]),
  ];
  const tasks = new Map((await tasksToTry(stores, training)).map((task) => [task.id, task]));
  const arm = armOf({ prompt: (await stores.releases.active(agent))?.prompt });
  const agent_model = {
    max_tokens: MAX_TOKENS,
    ...settings.agent_model,
    name: id,
    base_url: options.base_url,
    temperature: TEMPERATURE,
  };
  const staged = stager(recordings, (turn) => !holdout.touches(turn));
  const stageOf: typeof staged = async (task) => ({ ...(await staged(task)), endsUnrecorded: true });

  async function attempt(task: StoredTask, seed: number, signal: AbortSignal): Promise<Try> {
    let last: ChatRequest | undefined;
    const relayed: typeof fetch = (url, init) => {
      last = JSON.parse(String(init?.body));
      return stores.relay.fetchFor(id)(url, init);
    };
    const replaying = { ...settings, agent_model, stageOf, relayOf: () => relayed };
    const dispatch = meteredRuns(stores.usage, id, replayDispatch(recordings, replaying, masked, stores.usage));
    const campaign = await runCampaign({
      tasks: [runnable(task)],
      arm,
      dispatch,
      judges: tryJudges(judgesOf(settings, stores.usage)),
      seed,
      signal,
    });
    const [cell] = campaign.cells;
    const outcome = { score: cell?.score ?? null, reason: cell?.score === null ? cell.reason : null, example: null };
    if (!last || !cell?.run || !isGood(cell)) return outcome;

    const quoted = (cell.run.tool_calls ?? []).flatMap(({ trajectory_id }) =>
      trajectory_id ? { id: trajectory_id } : [],
    );
    const turns = await recordings.whole(quoted);
    const own = task.origin.type === "mined" ? await recordings.turn(task.origin.trajectory_id) : undefined;
    const earlier = own ? await turnsInHistory(recordings, own, task.history) : [];
    // One may have been erased since it was read.
    for (const turn of turns) if (!(await stores.turns.get(turn.id, agent))) return outcome;
    if (!(await stores.tasks.has(agent, task.id))) return outcome;
    await stores.ledger.record(entryOf(training), [
      sourceOfTask(agent, task),
      ...[...turns, ...earlier].map((turn) => sourceOfTurn(turn)),
    ]);
    const messages = stepsOf((last.messages as HistoryMessage[]).map(asMessage), cell.run);
    const example = {
      kind: "best_try",
      trajectory_id: own?.id ?? null,
      messages,
      rejected: null,
      tools: last.tools ?? [],
    } as const;
    return { ...outcome, example: messages.some(({ weight }) => weight) ? masked(example) : null };
  }

  return async (taskId) => {
    const task = tasks.get(taskId);
    if (!task || !(await stores.tasks.has(agent, taskId)))
      throw new Refusal("not_found", "that is none of the tasks that this training may try");
    // Once the answer has begun, only its body can tell of a failure.
    return (seed, signal) =>
      attempt(task, seed, signal).catch((error) => ({ score: null, reason: messageOf(error), example: null }));
  };
}
