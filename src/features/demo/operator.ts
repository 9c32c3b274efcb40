// What the demo's operator has done before the visitor arrives.

import type { Lesson } from "../memory/index.ts";
import type { ReleaseView } from "../releases/index.ts";
import type { TaskList } from "../tasks/index.ts";
import { LOST_PARCEL, NEWSLETTER, REFUND_TIME } from "./lessons.ts";
import { SUPPORT_AGENT } from "./support-agent.ts";

type Call = <T>(method: "GET" | "POST" | "PUT", path: string, body?: object) => Promise<T>;

const AGENT = `/v1/agents/${SUPPORT_AGENT}`;
const FIRST_PROMPT = "Answer in two sentences at most.\nConfirm every refund by email.";

export async function approveFirstRelease(call: Call): Promise<void> {
  // Far more are held out than usual, so that two days show a lift.
  await call("PUT", `${AGENT}/memory-settings`, { holdout_rate: 0.4, reflect: true });
  const add: string[] = [];
  for (const lesson of [REFUND_TIME, NEWSLETTER, LOST_PARCEL])
    add.push((await call<Lesson>("POST", `${AGENT}/lessons`, lesson)).id);
  const proposal = { prompt: { text: FIRST_PROMPT }, lessons: { add }, note: "Shorter answers, and the first lessons" };
  const { id, digest, concerns } = await call<ReleaseView>("POST", `${AGENT}/releases`, proposal);
  await call("POST", `/v1/releases/${id}/approve`, {
    digest,
    acknowledge: concerns,
    reason: "approved by the demo's script",
  });
}

/** Its winner will wait for the visitor to approve it. */
export async function startCycle(call: Call, model: object): Promise<void> {
  await call("POST", `${AGENT}/tasks/mine`, { limit: 160 });
  const { items } = await call<TaskList>("GET", `${AGENT}/tasks?split=validation&limit=1000`);
  // Enough to validate the baseline and two ideas, with some that are dropped before that.
  const max_search_runs = 4 * items.filter(({ expect }) => expect).length + 18;
  await call("PUT", `${AGENT}/loop-settings`, { model, max_search_runs, concurrency: 16 });
  await call("POST", `${AGENT}/cycles`, {});
}
