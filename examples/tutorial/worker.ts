// Runs the agent on each task that a cycle queues, with the prompt that is being measured.
import type { Message } from "./model.ts";
import { answer, OWN_PROMPT, spanwheel } from "./shop.ts";

interface Rollout {
  id: string;
  lease: string;
  task: { input: string; history: Message[] };
  prompt: { text: string; mode: "append" | "replace" } | null;
}

const { SPANWHEEL_ENDPOINT = "http://127.0.0.1:4318", SPANWHEEL_KEY } = process.env;

async function post(path: string, body: object): Promise<Response> {
  const response = await fetch(`${SPANWHEEL_ENDPOINT}${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", authorization: `Bearer ${SPANWHEEL_KEY}` },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

for (;;) {
  const claim = await post("/v1/agents/shop/rollouts/claim", { wait_ms: 30_000 });
  const { rollout } = (await claim.json()) as { rollout: Rollout | null };
  if (!rollout) continue;
  const { id, lease, task, prompt } = rollout;
  const systemPrompt = [prompt?.mode !== "replace" && OWN_PROMPT, prompt?.text].filter(Boolean).join("\n\n");
  // As a turn of the kind `rollout`, the run stays out of production's statistics.
  const reply = spanwheel.turn({ kind: "rollout", input: task.input, systemPrompt }, (turn) => {
    const reply = answer(task.input, systemPrompt, task.history);
    turn.answer(reply.output);
    return reply;
  });
  await post(`/v1/rollouts/${id}/report`, { lease, ...reply });
}
