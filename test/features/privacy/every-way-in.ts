import { join } from "node:path";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-grpc";
import { expect } from "vitest";
import { createClient } from "../../../src/api/client.ts";
import { deliverTo, importPaths } from "../../../src/features/datasets/index.ts";
import { Spool } from "../../../src/model/spool/spool.ts";
import { exportOnce, finishedTurn } from "../../support/exporters.ts";
import { signedInOperator } from "../../support/operator.ts";
import type { TestService } from "../../support/service.ts";
import { attributes, ERROR, messages, newTraceId, otlpJson, result, trace } from "../../support/spans.ts";
import { fixture, folderWith, jsonLines, openClawHome, readJsonLines } from "../datasets/import/support.ts";
import { ORDER } from "../loop/rollouts/support.ts";

export const putJson = (client, path: string, body: object, method = "PUT") =>
  client.request(path, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

function turnWith(text: (place: string) => string) {
  const { agent, tool, span } = trace();
  const held = (place: string) => attributes({ note: text(place) });
  return [
    agent(1, null, { "gen_ai.agent.name": "a", "gen_ai.input.messages": messages("user", text("input")) }),
    tool(2, 1, "sh", result({ out: JSON.stringify({ deep: text("result") }) }), {
      status: { ...ERROR, message: text("status") },
      events: [{ name: text("eventname"), attributes: held("event") }],
      links: [{ attributes: held("link"), traceState: text("linkstate") }],
      traceState: text("state"),
    }),
    span(3, 1, text("name"), { list: [text("list")], table: { note: text("table") } }),
  ];
}

/** Sends `text(place)` by every way in. Gives a function that reads it all back through the API. */
export async function sendEveryWay(service: TestService, text: (place: string) => string) {
  const { store } = service;
  const op = await signedInOperator(service.url, store);
  const request = otlpJson(turnWith(text), { "service.name": "shop", "host.note": text("resource") });
  Object.assign(request.resourceSpans[0].scopeSpans[0].scope, { attributes: attributes({ note: text("scope") }) });
  await service.call("/v1/traces", request);
  const exporter = new OTLPTraceExporter({ url: `http://${service.grpcAddress}` });
  expect(await exportOnce(exporter, finishedTurn({ output: text("grpc") }).spans)).toBeUndefined();

  const files = folderWith({
    "otlp/traces.jsonl": jsonLines([otlpJson(turnWith(() => text("otlpfile")))]),
    "flywheel/turn-1/turns.jsonl": jsonLines([{ kind: "task", text: text("flywheel"), turn_id: "turn-1" }]),
  });
  const [recorded] = readJsonLines(fixture("openclaw/recorded.jsonl"));
  const spooled = { ...recorded, traceId: newTraceId(), attributes: { ...recorded.attributes, note: text("spool") } };
  new Spool(join(files, "spool")).write({ resource: {}, spans: [spooled] });
  const { home } = openClawHome((rows) =>
    JSON.parse(JSON.stringify(rows).replaceAll('"role":"user","content":"', `$&${text("openclaw")} `)),
  );
  const options = { content: true, agent: "a", describeHome: () => ({ agent: "a", spoolDir: join(home, "spool") }) };
  const { problems } = await importPaths(
    [files, home],
    options,
    deliverTo(createClient({ url: service.url, headers: () => op.headers })),
  );
  expect(problems).toEqual([]);
  await service.settled();

  const said = (way: string) => ({ comment: text(`${way}comment`), correction: text(`${way}correction`) });
  const feedback = { trace_id: request.resourceSpans[0].scopeSpans[0].spans[0].traceId, idempotency_id: "once" };
  for (let times = 0; times < 2; times++) await op.call("/v1/feedback", { ...feedback, ...said("feedback") });
  const turn = { agent: "a", user_id: "sms:1", conversation_id: "c" };
  await op.call("/v1/memories", { ...turn, kind: "fact", content: text("memory") });
  await op.call("/v1/recall", { ...turn, query: text("query") });
  await op.call("/v1/ratings", { ...turn, ...said("rating"), question: text("question") });
  await op.call("/v1/agents/a/lessons", { content: `Ship it. ${text("lesson")}`, situation: text("situation") });

  const task = { id: "t", input: `Refund it. ${text("task")}`, reference: text("reference") };
  for (let times = 0; times < 2; times++) await op.call("/v1/agents/a/tasks", { tasks: [task] });
  await op.call("/v1/agents/a/tasks/import", { format: "csv", text: `input\nShip it. ${text("csv")}` });
  const edit = { expect: { answer_contains: [text("check")] } };
  expect((await putJson(op, "/v1/agents/a/tasks/t", edit, "PATCH")).status).toBe(200);

  const rollouts: string[] = [];
  const call = { name: "sh", outcome: "ok", result: { out: text("call") } };
  for (const [route, body] of Object.entries({
    report: { output: text("report"), tool_calls: [call] },
    abandon: { reason: text("abandon"), retry: false },
  })) {
    await store.rollouts.enqueue({ agent: "a", campaignId: "c", key: route }, ORDER);
    const { id, lease } = (await op.call("/v1/agents/a/rollouts/claim", {})).rollout;
    await op.call(`/v1/rollouts/${id}/${route}`, { lease, ...body });
    rollouts.push(id);
  }
  expect((await putJson(op, "/v1/agents/a/loop-storage/run", { value: { output: text("stored") } })).ok).toBe(true);
  const { id } = await op.propose("a", { prompt: { text: "Be brief." }, note: text("note") });

  return {
    op,
    releaseId: id,
    async readBack() {
      const turns = await op.trajectories();
      const paths = [
        ...new Set(turns.map(({ trace_id }) => `/v1/traces/${trace_id}`)),
        ..."memories lessons tasks releases recalls loop-storage/run".split(" ").map((path) => `/v1/agents/a/${path}`),
        ..."feedback trajectories audit".split(" ").map((path) => `/v1/${path}`),
      ];
      const answers = [
        turns,
        await Promise.all(paths.map(op.get)),
        await Promise.all(rollouts.map(store.rollouts.get)),
      ];
      return JSON.stringify(answers).toLowerCase();
    },
  };
}
