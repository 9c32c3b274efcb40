// Runs a cycle's tasks on the agent itself, so that the verdict comes from real tools.
import type { Agent, Model } from "./agent.ts";

interface Rollout {
  id: string;
  lease: string;
  task: { input: string };
  model: Model | null;
}

/** Works until `signal` aborts. */
export async function work(
  agent: Agent,
  { endpoint, key }: { endpoint: string; key: string },
  signal: AbortSignal,
): Promise<void> {
  async function post(path: string, body: object): Promise<unknown> {
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json" };
    const response = await fetch(endpoint + path, { method: "POST", headers, body: JSON.stringify(body), signal });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    return response.json();
  }
  try {
    for (;;) {
      const claimed = await post("/v1/agents/shop/rollouts/claim", { wait_ms: 20_000, lease_ms: 90_000 });
      const { rollout } = claimed as { rollout: Rollout | null };
      if (!rollout) continue;
      const { answer, calls } = await agent.rehearse(rollout.task.input, rollout.model);
      const ending =
        answer instanceof Error ? { outcome: "failed", output: null, error: answer.message } : { output: answer };
      await post(`/v1/rollouts/${rollout.id}/report`, { lease: rollout.lease, tool_calls: calls, ...ending });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}
