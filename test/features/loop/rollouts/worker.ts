// A scripted agent behind the worker protocol, as a process that a test can kill. It prints each rollout that it takes,
// and works on the one numbered `stallAt` for ever.
import { setTimeout as sleep } from "node:timers/promises";

const [url, agent, stallAt] = process.argv.slice(2);

async function post(path: string, body: object) {
  for (;;) {
    const request = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const answer = await fetch(url + path, request)
      .then((response) => response.json())
      .catch(() => sleep(50));
    if (answer) return answer;
  }
}

for (let taken = 0; ; ) {
  const { rollout } = await post(`/v1/agents/${agent}/rollouts/claim`, { wait_ms: 1000, lease_ms: 300 });
  if (!rollout) continue;
  const { id, lease, task, prompt, attempt } = rollout;
  const isStalled = ++taken === Number(stallAt);
  console.log(JSON.stringify({ cell: `${task.id}:${prompt ? "candidate" : "baseline"}`, attempt }));
  while (isStalled) await post(`/v1/rollouts/${id}/heartbeat`, { lease }).then(() => sleep(50));
  await post(`/v1/rollouts/${id}/report`, { lease, output: prompt ? "right" : "wrong", tool_calls: [] });
}
