// A rollout worker for the support agent, speaking the protocol of docs/rollouts.md.
import { setTimeout as sleep } from "node:timers/promises";
import { trace } from "@opentelemetry/api";
import type { Spanwheel } from "../../agent/sdk/index.ts";
import { SPANWHEEL } from "../../model/attributes.ts";
import { seedOf } from "../../model/hash.ts";
import type { ClaimedRollout } from "../../model/rollout.ts";
import type { Post } from "./client.ts";
import { Dice } from "./dice.ts";
import { Stage } from "./stage.ts";
import { answer, briefing, SUPPORT_AGENT, SUPPORT_PROMPT } from "./support-agent.ts";

/** Rollouts run this many times faster than live turns, so that a cycle takes seconds. */
const HASTE = 25;

async function attempt(sdk: Spanwheel, post: Post, rollout: ClaimedRollout): Promise<void> {
  const { id, lease, task, prompt, prompt_block, model } = rollout;
  if (model) {
    await post(`/v1/rollouts/${id}/abandon`, { lease, reason: "the demo has only its scripted model", retry: false });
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
  await post(`/v1/rollouts/${id}/report`, { lease, output: output ?? null, run_id: id });
}

/** Runs until `signal` aborts. A rollout that cannot be reported belongs to a cycle that was stopped. */
export async function takeRollouts(sdk: Spanwheel, post: Post, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const { rollout } = await post<{ rollout: ClaimedRollout | null }>(`/v1/agents/${SUPPORT_AGENT}/rollouts/claim`, {
      wait_ms: 30_000,
    });
    if (rollout) attempt(sdk, post, rollout).catch(() => {});
  }
}
