// One person's data, sent in every way that it can come.
import { messages, result, trace } from "../../support/spans.ts";
import { turn } from "../feedback/turns.ts";
import { agentOn } from "../memory/support.ts";

const said = (text: string) => ({ "gen_ai.input.messages": messages("user", text) });
const of = (agent: string) => ({ "spanwheel.agent": agent });

/** Traces by the place where `user` is named. Each holds `word`. */
export function tracesOf(user: string | number, word: string) {
  const talk = { "gen_ai.conversation.id": `talk-${word}` };
  const places = {
    "on the turn": ({ agent }) => [agent(1, null, { ...of("shop"), ...talk, ...said(word), "user.id": user })],
    "on a model call": ({ agent, model }) => [
      agent(1, null, { ...of("shop"), ...said(word) }),
      model(2, 1),
      model(3, 1, { "user.id": user }),
    ],
    "on the HTTP span above the agent": ({ span, agent }) => [
      span(1, null, "POST /chat", { "enduser.id": user }),
      agent(2, 1, { ...of("shop"), ...said(word) }),
    ],
    "beside another id of the turn": ({ span, agent }) => [
      span(1, null, "POST /chat", { "enduser.id": user }),
      agent(2, 1, { ...of("shop"), ...said(word), "user.id": `account-${word}` }),
    ],
    "in a turn without a root": ({ model }) => [model(2, 1, { ...said(word), "user.id": user })],
    "nowhere in a rootless turn of their conversation": ({ tool }) => [
      tool(2, 1, "find", { ...talk, ...result(word) }),
    ],
    "in a trace without a turn": ({ span }) => [span(1, null, `GET /${word}`, { "enduser.id": user })],
    "under a second agent": ({ agent }) => [agent(1, null, { ...of("bank"), ...said(word), "user.id": user })],
    "nowhere under the agent that took over": ({ agent }) => [
      agent(1, null, { ...of("bank"), ...talk, ...said(word) }),
    ],
  };
  return Object.entries(places).map(([place, make]) => {
    const made = trace();
    return { place, traceId: made.traceId, spans: make(made) };
  });
}

/** Gives the ids of the traces. */
export async function liveThrough(service, user: string, word: string): Promise<string[]> {
  for (const agent of ["shop", "bank"]) await agentOn(service.store, agent).configure({ namespace: "both" });
  const traces = tracesOf(user, word);
  const known = turn("shop", { run: `run-${word}`, input: word });
  const spans = [...traces, known].flatMap(({ spans }) => spans);
  // One by one and children first, as a batch processor may send them.
  for (const span of spans.toReversed()) await service.send([span]);
  await service.settled();

  const theirs = { agent: "shop", user_id: user };
  await service.call("/v1/recall", { ...theirs, run_id: `run-${word}`, query: word });
  await service.call("/v1/recall", { agent: "shop", conversation_id: `talk-${word}`, query: word });
  for (const agent of ["shop", "bank"])
    await service.call("/v1/memories", { agent, user_id: user, kind: "fact", content: `${agent} ${word}` });
  for (const conversation_id of [`talk-${word}`, "never-recorded"])
    await service.call("/v1/ratings", { ...theirs, conversation_id, score: 0, comment: word });
  await service.call("/v1/ratings", { ...theirs, conversation_id: "elsewhere", correction: `Say ${word}` });
  for (const { traceId } of traces) await service.call("/v1/feedback", { trace_id: traceId, comment: word });
  await service.call("/v1/agents/shop/tasks/mine", {});
  return [...traces, known].map(({ traceId }) => traceId);
}

/** All that the API tells of these traces and of the two agents. */
export async function toldByApi(service, traceIds: string[] = []): Promise<string> {
  await service.settled();
  const paths = [
    ...["/v1/trajectories?limit=1000", "/v1/feedback?limit=1000", "/v1/audit", "/api/services/test/operations"],
    ...["shop", "bank"].flatMap((agent) =>
      ["memories", "memories/users", "recalls", "lessons", "tasks"].map((rest) => `/v1/agents/${agent}/${rest}`),
    ),
  ];
  const traces = await Promise.all(traceIds.map((id) => service.request(`/v1/traces/${id}`)));
  const stored = await Promise.all(traces.filter(({ ok }) => ok).map((answer) => answer.json()));
  return JSON.stringify([stored, await Promise.all(paths.map((path) => service.get(path)))]);
}
