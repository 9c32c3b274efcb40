import { expect } from "vitest";
import { createClient, type QueryOf } from "../../../../src/api/client.ts";
import type { ExportFormat } from "../../../../src/api/datasets.ts";
import { readHealth } from "../../../../src/model/spool/health.ts";
import { loadRecorder } from "../../../agent/plugins/recorder/support/host.ts";
import { capturesIn, loadCapture } from "../../../analysis/dialects/captures.ts";
import type { TestService } from "../../../support/service.ts";
import { messages, OK, spanId, trace } from "../../../support/spans.ts";

export const rate = (service: TestService, trajectory_id: string, feedback: object) =>
  service.call("/v1/feedback", { trajectory_id, ...feedback });

export async function rateAll(service: TestService, score: number, agent?: string) {
  await service.settled();
  const { items } = await service.store.turns.list({ agent }, { limit: 1000 });
  for (const { id } of items) await rate(service, id, { score });
}

let clock = 0;

/** The spans of a turn that starts a second after the last one made. `more` adds spans below span 1. */
export function turnSpans(
  input?: string,
  output?: string,
  { values = {}, fields = {}, more = (_t, _start) => [] } = {},
) {
  const t = trace();
  clock += 1000;
  const said = {
    "gen_ai.input.messages": input && messages("user", input),
    "gen_ai.output.messages": output && messages("assistant", output),
  };
  const top = t.agent(1, null, { ...said, ...values }, { start: clock, duration: 500, status: OK, ...fields });
  return { id: `${t.traceId}-${spanId(1)}`, spans: [top, ...more(t, clock)] };
}

/** Records turns of one agent, each with feedback if any is given, and returns each one's id. */
export const recorderFor =
  (service: TestService, agent: string) =>
  async (input?: string, output?: string, feedback?: object, options = {}) => {
    const { id, spans } = turnSpans(input, output, options);
    await service.send(spans, { "service.name": agent });
    if (feedback) await rate(service, id, feedback);
    return id;
  };

export async function exported(
  service: TestService,
  format: ExportFormat,
  query: QueryOf<"GET /v1/exports/:format"> = {},
) {
  await service.settled();
  const response = await createClient(service).send("GET /v1/exports/:format", {
    params: { format },
    query: { ...query, manifest: true },
  });
  const rows = (await response.text())
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { manifest } = rows.pop();
  const leftOut = Object.fromEntries(
    manifest.left_out.map(({ reason, trajectory_ids }) => [reason, trajectory_ids.sort()]),
  );
  return { rows, manifest, leftOut };
}

/** Sends what every captured framework really exported. */
export async function sendCaptures(service: TestService) {
  for (const group of ["shop", "frameworks", "diagnostics-otel"]) {
    for (const body of capturesIn(group).flatMap((name) => loadCapture(group, name).bodies)) {
      const headers = { "content-type": "application/x-protobuf" };
      const response = await service.request("/v1/traces", { method: "POST", headers, body });
      if (!response.ok) throw new Error(await response.text());
    }
  }
}

/** Plays real OpenClaw's hook calls through the recorder, as an agent named after the scenario. */
export async function recordScenario(service: TestService, scenario: string, content = true) {
  const host = loadRecorder({ endpoint: service.url, agent: scenario, content });
  host.start();
  host.replay(scenario);
  await host.stop();
  await expect.poll(() => readHealth(host.spoolDir).spool.spans).toBe(0);
}

/** Messages in short: a role with its text, or with the tools that it calls. */
export const outline = (chat) =>
  chat.map(({ role, content, tool_calls }) =>
    tool_calls ? `calls ${tool_calls.map((call) => call.function.name).join(" ")}` : `${role}: ${content}`,
  );
