// What the demo's operator has done before the visitor arrives.
import type { Client } from "../../api/client.ts";
import { LOST_PARCEL, NEWSLETTER, REFUND_TIME } from "./lessons.ts";
import { startScriptedModel } from "./scripted-model.ts";
import { SCRIPTED_MODEL } from "./stage.ts";
import { SUPPORT_AGENT } from "./support-agent.ts";

const params = { agent: SUPPORT_AGENT };
const FIRST_PROMPT = "Answer in two sentences at most.\nConfirm every refund by email.";

/** No list has a price for a scripted model. */
export async function setPrice(api: Client): Promise<void> {
  await api.call("PUT /v1/prices", { body: { items: [{ ...SCRIPTED_MODEL, input: 3, output: 15 }] } });
}

export async function approveFirstRelease(api: Client): Promise<void> {
  // Far more are held out than usual, so that two days show a lift.
  await api.call("PUT /v1/agents/:agent/memory-settings", { params, body: { holdout_rate: 0.4, reflect: true } });
  const add: string[] = [];
  for (const body of [REFUND_TIME, NEWSLETTER, LOST_PARCEL])
    add.push((await api.call("POST /v1/agents/:agent/lessons", { params, body })).id);
  const proposal = { prompt: { text: FIRST_PROMPT }, lessons: { add }, note: "Shorter answers, and the first lessons" };
  const { id, digest, concerns } = await api.call("POST /v1/agents/:agent/releases", { params, body: proposal });
  const body = { digest, acknowledge: concerns, reason: "approved by the demo's script" };
  await api.call("POST /v1/releases/:id/approve", { params: { id }, body });
}

/** Its winner will wait for the visitor to approve it. */
export async function startCycle(api: Client): Promise<void> {
  await api.call("POST /v1/agents/:agent/tasks/mine", { params, body: { limit: 160 } });
  const { items } = await api.call("GET /v1/agents/:agent/tasks", {
    params,
    query: { split: "validation", limit: 1000 },
  });
  // Enough to validate the baseline and two ideas, with some that are dropped before that.
  const max_search_runs = 4 * items.filter(({ expect }) => expect).length + 18;
  const body = { model: await startScriptedModel(), max_search_runs, concurrency: 16 };
  await api.call("PUT /v1/agents/:agent/loop-settings", { params, body });
  await api.call("POST /v1/agents/:agent/cycles", { params, body: {} });
}
