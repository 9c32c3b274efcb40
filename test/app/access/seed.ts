// Fills a project with one of each kind of thing, all holding words that no request of a walk sends.
import type { signIn } from "../../support/operator.ts";
import { messages, OK, result, trace } from "../../support/spans.ts";
import type { Known } from "./calls.ts";

/** In what any member of the project may read. */
export const MARK = "quokka";
/** In what only its admins may read. */
export const PRIVATE = "wombat";

const AGENT = "desk";
const own = `/v1/agents/${AGENT}`;

/** `nowhere` is an address of the test's own that answers 404. */
export async function seed(admin: Awaited<ReturnType<typeof signIn>>, nowhere: string) {
  const put = async (path: string, body: object) => {
    const init = { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    const response = await admin.request(path, init);
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  };
  const { agent, model, tool, traceId } = trace();
  const about = { "spanwheel.agent": AGENT, "gen_ai.conversation.id": "talk", "user.id": "ann" };
  const said = { "gen_ai.input.messages": messages("user", `Where is my ${MARK}?`) };
  const answered = { "gen_ai.output.messages": messages("assistant", `I cannot find your ${MARK}.`) };
  await admin.send([
    agent(1, null, { ...about, ...said, ...answered }, { status: OK }),
    model(2, 1, { ...said, ...answered, "gen_ai.system_instructions": `You keep a ${MARK}.` }),
    tool(3, 1, "find", result({ error: `no ${MARK}` })),
    // One that went well, for an export to hold.
    trace().agent(
      1,
      null,
      { ...about, ...said, ...answered, "gen_ai.conversation.id": "other" },
      { start: 100, status: OK },
    ),
  ]);
  const [turn] = await admin.trajectories();
  const earlier = await admin.approve(await admin.propose(AGENT, { prompt: { text: `${MARK} 1` } }));
  await admin.approve(await admin.propose(AGENT, { prompt: { text: `${MARK} 2` } }));
  const waiting = await admin.propose(AGENT, { prompt: { text: `${MARK} 3` } });
  const rule = await admin.call("/v1/rules", { type: "returned", tool: MARK });
  const feedback = await admin.call("/v1/feedback", { trajectory_id: turn.id, score: 1, comment: MARK });
  const tasks = Array.from({ length: 40 }, (_, at) => ({
    input: `${MARK} ${at}`,
    expect: { answer_contains: [MARK] },
  }));
  await admin.call(`${own}/tasks`, { tasks });
  const lesson = await admin.call(`${own}/lessons`, { content: `Feed the ${MARK}.` });
  await put(`${own}/loop-settings`, { agent_model: { name: MARK, base_url: nowhere } });
  await put(`${own}/questions`, { items: [{ name: "q", text: `Was the ${MARK} lost?` }] });
  await put("/v1/prices", { items: [{ model: MARK, input: 1, output: 1 }] });
  await put(`/v1/content-policies/${AGENT}`, { content: "keep" });
  const queue = await admin.call("/v1/review-queues", { name: MARK });
  const training = await admin.call(`${own}/trainings`, { base: MARK, base_url: nowhere });
  const cycle = await admin.call(`${own}/cycles`, { candidate: waiting.id });
  await (await admin.request("/v1/exports/atif")).text();

  const memory = await admin.call("/v1/memories", {
    agent: AGENT,
    user_id: "ann",
    kind: "fact",
    content: `Ann has a ${PRIVATE}.`,
  });
  await admin.call("/v1/recall", {
    agent: AGENT,
    user_id: "ann",
    query: "What does Ann have?",
    conversation_id: "talk",
  });
  const key = await admin.call("/v1/keys", { scopes: ["read"] });
  await put("/v1/webhook", { url: `${nowhere}/${PRIVATE}` });
  const limit = { measure: "cost_usd", direction: "above", limit: 1 };
  const threshold = await admin.call("/v1/webhook/thresholds", limit);

  const first = async (path: string) => [(await admin.get(path)).items[0].id];
  const ids: Known = {
    "trajectories/": [turn.id],
    "conversations/": ["talk"],
    "releases/": [waiting.id, earlier.id],
    "rules/": [rule.id],
    "feedback/": [feedback.id],
    "tasks/": await first(`${own}/tasks`),
    "lessons/": [lesson.id],
    "trainings/": [training.id],
    "cycles/": [cycle.id],
    "ledger/": await first("/v1/ledger"),
    "findings/": await first("/v1/findings"),
    "recalls/": await first(`${own}/recalls`),
    "queues/": [queue.id],
    "keys/": [key.id],
    "thresholds/": [threshold.id],
  };
  const known: Known = {
    ...ids,
    "*/": Object.values(ids).map(([id]) => id),
    agent: [AGENT],
    key: ["x"],
    service: ["test"],
    trace_id: [traceId],
    turn_id: [turn.id],
    trajectory_id: [turn.id],
    conversation_id: ["talk"],
    user_id: ["ann"],
    prompt_hash: [turn.prompt_hash],
    candidate: [waiting.id],
    digest: [waiting.digest],
    ids: [ids["tasks/"]],
    password: ["a password of the walk"],
    url: [nowhere],
    base_url: [nowhere],
  };
  const toolCall = (name: string, given: object) => ({
    ...{ jsonrpc: "2.0", id: 1, method: "tools/call" },
    params: { name, arguments: given },
  });
  const bodies = {
    "POST /v1/releases/:id/approve": { digest: waiting.digest, acknowledge: waiting.concerns, reason: "r" },
    "POST /v1/agents/:agent/rollback": { to: earlier.id, expected_generation: 2 },
    "POST /v1/agents/:agent/releases": { prompt: { text: "mine" } },
    "POST /v1/agents/:agent/tasks": { tasks: [{ input: "mine" }] },
    "POST /v1/agents/:agent/memories/erase": { id: memory.id ?? memory.memory.id },
    "POST /v1/feedback": { trajectory_id: turn.id, score: 1 },
    "POST /v1/rules": { type: "returned", tool: "find" },
    "POST /v1/erasures": { type: "trace", id: traceId },
    "POST /mcp": toolCall("get_turn", { id: turn.id }),
  };
  return { known, bodies };
}
