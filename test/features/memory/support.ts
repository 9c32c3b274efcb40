// Drives lessons and memories over an opened store, as the routes and the background loops do.

import type { Store } from "../../../src/app/index.ts";
import { FeedbackInput, giveFeedback } from "../../../src/features/feedback/index.ts";
import { addLesson, LessonInput } from "../../../src/features/memory/review.ts";
import { remember } from "../../../src/features/memory/memories.ts";
import { noteFailures, noteFeedback, studyNext } from "../../../src/features/memory/reflection-jobs.ts";
import { recall } from "../../../src/features/memory/recall.ts";
import { MemorySettings } from "../../../src/features/memory/settings.ts";
import { settleRecalls } from "../../../src/features/memory/recall-outcomes.ts";
import { Approval, approve, Proposal, propose, rollBack } from "../../../src/features/releases/index.ts";
import { arrivalOf } from "../../storage/contract.ts";
import { silentLog } from "../../support/service.ts";
import { START_MS } from "../../support/spans.ts";
import { turn } from "../feedback/turns.ts";

const OPERATOR = { type: "operator", name: "ada", agent: null } as const;

export function agentOn(store: Store, agent: string) {
  const own = {
    configure: (settings = {}) =>
      store.memorySettings.save(agent, MemorySettings.parse({ holdout_rate: 0, ...settings }), "test"),
    add: async (content: string, more = {}) =>
      (await addLesson(store, agent, LessonInput.parse({ content, ...more }), "test")).lesson,
    propose: (proposal: object) => propose(store, agent, Proposal.parse(proposal), "test"),
    async release(proposal: object = { lessons: { add: "proposed" } }) {
      const { id, digest, concerns } = await own.propose(proposal);
      return approve(store, id, Approval.parse({ digest, acknowledge: concerns, reason: "a test" }), OPERATOR);
    },
    async rollBack(to?: string | null) {
      const { generation } = await store.releases.pointer(agent);
      return rollBack(store, agent, { to, expected_generation: generation, dry_run: false }, OPERATOR);
    },
    async recall(query: string, { at = Date.now(), ...context }: Record<string, unknown> = {}) {
      const { answer, record } = await recall(store, { agent, query, ...context }, new Date(at));
      await store.recalls.add(record);
      return answer;
    },
    /** The contents that a query is told: lessons, then memories. */
    async told(query: string, context = {}) {
      const { lessons, memories } = await own.recall(query, context);
      return [...lessons, ...memories].map(({ content }) => content);
    },
    remember: (user_id: string, content: string, more = {}) =>
      remember(store, { agent, user_id, kind: "fact", content, ...more }),
    /** Stores a turn that starts at `at`, by default now. */
    async record({ at = Date.now(), ...facts }: Record<string, unknown> = {}) {
      const made = turn(agent, { start: at - START_MS, ...facts });
      await store.traces.append([arrivalOf(made.spans, (await store.rules.current()).generation)]);
      return made;
    },
    feedback: async (input: object) =>
      (await giveFeedback(store, FeedbackInput.parse({ agent, ...input }), "test")).feedback,
    lessons: async (status?) => (await store.lessons.list({ agent, status }, { limit: 1000 })).items.reverse(),
  };
  return own;
}

/** Does all the background work that is due `aheadMs` from now. */
export async function work(store: Store, aheadMs = 5000, log = silentLog) {
  const now = Date.now() + aheadMs;
  while (await noteFeedback(store, now));
  while (await settleRecalls(store, now));
  await noteFailures(store, now);
  while (await studyNext(store, log, now));
}
