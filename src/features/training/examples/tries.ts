// Replays a training task on the model that is being trained. A good run becomes an example.
import type { CellResult } from "../../../api/campaigns.ts";
import type { HistoryMessage } from "../../../api/messages.ts";
import type { Run } from "../../../api/rollouts.ts";
import type { StoredTask } from "../../../api/tasks.ts";
import type { Message, Training, Try } from "../../../api/trainings.ts";
import { Refusal } from "../../../lib/errors.ts";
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
} from "../../loop/index.ts";
import { Recordings, runnable } from "../../tasks/index.ts";
import { entryOf } from "../lifecycle.ts";
import type { TrainingStores } from "../store.ts";
import { asMessage, learned } from "./messages.ts";

/** Tries must differ, whatever the agent's own temperature is. */
const TEMPERATURE = 0.8;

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

/** What follows a call without a recording answers replay's own words, so the example ends with that call. */
function stepsOf(sent: Message[], { output, tool_calls }: Run): Message[] {
  const calls = [...(tool_calls ?? [])];
  const start = sent.findLastIndex(({ role }) => role === "user") + 1;
  const messages = sent.slice(0, start);
  for (const message of [...sent.slice(start), { role: "assistant", content: output ?? "" } as Message]) {
    const made = calls.splice(0, message.tool_calls?.length ?? 0);
    const isLearned = message.role === "assistant" && made.every(({ outcome }) => outcome !== "failed");
    messages.push(isLearned ? learned(message) : message);
    if (made.some(({ unrecorded }) => unrecorded)) break;
  }
  return messages;
}

export type Trier = (taskId: string, seed: number, signal: AbortSignal) => Promise<Try>;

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
  const agent_model = { ...settings.agent_model, name: id, base_url: options.base_url, temperature: TEMPERATURE };
  const stageOf = stager(recordings, (turn) => !holdout.touches(turn));

  return async (taskId, seed, signal) => {
    const task = tasks.get(taskId);
    if (!task) throw new Refusal("not_found", "that is none of the tasks that this training may try");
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
      judges: judgesOf(settings, stores.usage),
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
    turns.push(...(own && task.history ? await recordings.before(own) : []));
    // One may have been erased since it was read.
    for (const turn of [...turns, ...(own ? [own] : [])]) if (!(await stores.turns.get(turn.id, agent))) return outcome;
    await stores.ledger.record(entryOf(training), [
      sourceOfTask(agent, task),
      ...turns.map((turn) => sourceOfTurn(turn)),
    ]);
    const messages = stepsOf((last.messages as HistoryMessage[]).map(asMessage), cell.run);
    const example = {
      kind: "best_try",
      trajectory_id: own?.id ?? null,
      messages,
      rejected: null,
      tools: last.tools ?? [],
    } as const;
    return { ...outcome, example: masked(example) };
  };
}
