// A rollout worker for the support agent, speaking the protocol that any worker does.
import { setTimeout as sleep } from "node:timers/promises";
import { trace } from "@opentelemetry/api";
import type { Client } from "../../api/client.ts";
import type { ClaimedRollout } from "../../api/rollouts.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { seedOf } from "../../model/hash.ts";
import type { Spanwheel } from "../sdk/index.ts";
import { Dice } from "./dice.ts";
import { Stage } from "./stage.ts";
import { answer, briefing, SUPPORT_AGENT, SUPPORT_PROMPT } from "./support-agent.ts";

/** Rollouts run this many times faster than live turns, so that a cycle takes seconds. */
const HASTE = 25;

async function attempt(sdk: Spanwheel, api: Client, rollout: ClaimedRollout): Promise<void> {
  const { id, lease, task, prompt, prompt_block, model } = rollout;
  if (model) {
    const body = { lease, reason: "the demo has only its scripted model", retry: false };
    await api.call("POST /v1/rollouts/:id/abandon", { params: { id }, body });
    return;
  }
  const systemPrompt = [prompt?.mode !== "replace" && SUPPORT_PROMPT, prompt_block].filter(Boolean).join("\n\n");
  // Both arms meet the same luck on a task.
  const stage = new Stage(sdk, new Dice(seedOf(task.input)), (milliseconds) => sleep(milliseconds / HASTE), 0);
  const details = { kind: "rollout", taskId: task.id, ...briefing(task.input, systemPrompt) } as const;
  const output = await stage.turn(details, () => {
    trace.getActiveSpan()?.setAttribute(SPANWHEEL.runId, id);
    return answer(stage, task.input, systemPrompt);
  });
  await sdk.flush();
  await api.call("POST /v1/rollouts/:id/report", {
    params: { id },
    body: { lease, output: output ?? null, run_id: id },
  });
}

/** A rollout that cannot be reported belongs to a cycle that was stopped. */
export async function takeRollouts(sdk: Spanwheel, api: Client): Promise<never> {
  const claim = { params: { agent: SUPPORT_AGENT }, body: { wait_ms: 30_000 } };
  for (;;) {
    const { rollout } = await api.call("POST /v1/agents/:agent/rollouts/claim", claim);
    if (rollout) attempt(sdk, api, rollout).catch(() => {});
  }
}
