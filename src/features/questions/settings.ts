import type { Endpoint } from "../../api/loop-settings.ts";
import { QuestionSettings, type QuestionsView } from "../../api/questions.ts";
import type { Run } from "../../api/rollouts.ts";
import type { Metered } from "../../model/usage.ts";
import type { JobQueue } from "../../storage/jobs.ts";
import type { SettingsStore } from "../../storage/settings.ts";
import type { TrajectoryStores } from "../../storage/span-store.ts";
import type { FeedbackStores } from "../feedback/index.ts";
import { ceilingOf, costOf, HOW_TO_SET_JUDGE, providerAt, readLoopSettings } from "../loop/index.ts";
import { type LedgerStore, obstacleIn, wordingOf } from "./ledger.ts";

export interface QuestionStores extends TrajectoryStores, FeedbackStores, Metered {
  settings: SettingsStore;
  questionLedger: LedgerStore;
  questionQueue: JobQueue;
}

export interface PricedJudge {
  endpoint: Endpoint;
  costOf(usage: Run["usage"]): number | null;
}

const settingOf = (agent: string): string => `questions:${agent}`;

export const readQuestions = async ({ settings }: QuestionStores, agent: string): Promise<QuestionSettings> =>
  QuestionSettings.parse((await settings.get(settingOf(agent))) ?? { items: [] });

export async function saveQuestions(
  stores: QuestionStores,
  agent: string,
  wanted: QuestionSettings,
  actor: string,
): Promise<void> {
  await stores.settings.set(settingOf(agent), wanted, { actor, action: "questions.set", agent, details: wanted });
  await stores.questionLedger.keepOnly(agent, wanted.items);
}

/** Or why it cannot be asked now. */
export async function readyJudge(
  stores: QuestionStores,
  agent: string,
  settings: QuestionSettings,
): Promise<PricedJudge | string> {
  const loop = await readLoopSettings(stores.settings, agent);
  const { judge: endpoint } = loop;
  if (!endpoint) return `Questions need a judge; ${HOW_TO_SET_JUDGE}`;
  const [ceiling, provider] = [await ceilingOf(stores.rules, loop), providerAt(endpoint.base_url)];
  const judge: PricedJudge = {
    endpoint,
    costOf: (usage) => costOf({ model: endpoint.name, provider, usage }, ceiling),
  };
  if (settings.max_cost_per_day !== null && judge.costOf({ input_tokens: 1, output_tokens: 1 }) === null)
    return `${endpoint.name} has no price, so a limit in dollars cannot be kept. Give it one, or lift the limit.`;
  return obstacleIn(await stores.questionLedger.read(agent), settings) ?? judge;
}

export async function viewQuestions(stores: QuestionStores, agent: string): Promise<QuestionsView> {
  const [settings, { spent, tallies }] = [await readQuestions(stores, agent), await stores.questionLedger.read(agent)];
  const judge = await readyJudge(stores, agent, settings);
  return {
    ...settings,
    items: settings.items.map((question) => ({ ...question, asked: 0, yes: 0, ...tallies[wordingOf(question)] })),
    spent,
    note: typeof judge === "string" ? judge : null,
  };
}
