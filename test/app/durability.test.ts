import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../../src/app/index.ts";
import { arrivalOf } from "../../src/storage/index.ts";
import { serveProcess } from "../support/cli.ts";
import { removeFolder, startTestService, temporaryFolder } from "../support/service.ts";
import { decoded, OK, spansIn, trace } from "../support/spans.ts";

let data: string;
beforeEach(() => {
  data = temporaryFolder();
});
afterEach(() => removeFolder(data));

/** Four senders, each turn in two requests, until the service stops answering. */
async function loadUntilStopped(service, stop: () => Promise<unknown>) {
  const acknowledged: { traceId: string; spanId: string }[] = [];
  const sent: object[][] = [];
  let stopping: Promise<unknown> | undefined;
  const sender = async () => {
    for (let round = 0; round < 500; round++) {
      const turns = Array.from({ length: 5 }, () => trace());
      for (const spans of [
        turns.map(({ tool }) => tool(2, 1, "t", {}, { status: OK })),
        turns.map(({ agent }) => agent(1, null)),
      ]) {
        sent.push(spans);
        await service.send(spans);
        acknowledged.push(...spans);
        if (acknowledged.length >= 300) stopping ??= stop();
      }
    }
  };
  await Promise.allSettled(Array.from({ length: 4 }, sender));
  return { acknowledged, sent, exit: await stopping };
}

test.each([
  ["SIGKILL", null],
  ["SIGTERM", 0],
] as const)(
  "%s under load loses no acknowledged span, and retries after the restart count once",
  async (signal, exitCode) => {
    const first = await serveProcess(data);
    const { acknowledged, sent, exit } = await loadUntilStopped(first, () => first.stop(signal));
    expect(exit).toBe(exitCode);

    const second = await startTestService({ data });
    for (const [traceId, spans] of Map.groupBy(acknowledged, (span) => span.traceId)) {
      const stored = spansIn(await second.get(`/v1/traces/${traceId}`));
      expect(stored).toEqual(expect.arrayContaining(spans.map(({ spanId }) => expect.objectContaining({ spanId }))));
    }
    await second.send(sent.flat());
    await second.settled();
    const toolSpans = sent.flat().filter((span) => span.name === "execute_tool t").length;
    expect((await second.get("/v1/stats/tools")).items).toMatchObject([{ name: "t", ok: toolSpans, calls: toolSpans }]);
    await second.close();
  },
);

test("10,000 spans of one trace, in 20 requests and as one deep chain, make one turn", async () => {
  const service = await startTestService({ data });
  const { agent, tool, traceId } = trace();
  const tools = Array.from({ length: 9999 }, (_, index) => tool(index + 2, index + 1, "t"));
  for (let start = 0; start < tools.length; start += 500) await service.send(tools.slice(start, start + 500));
  await service.send([agent(1, null)]);
  await service.settled();
  const turns = await service.trajectories(`trace_id=${traceId}`);
  expect(turns.map((turn) => [turn.complete, turn.tool_calls.length])).toEqual([[true, 9999]]);
  expect((await service.get("/v1/stats/tools")).items[0].unknown).toBe(9999);
  await service.close();
});

test("a trace that does not fit in memory is listed as such, and the service goes on with the rest", async () => {
  const store = await openStore({ data });
  const [huge, small] = [trace(), trace()];
  const wide = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`key${at}`, "x".repeat(70)]));
  const [{ bytes, ...template }] = decoded([huge.tool(2, 1, "t", wide)]);
  const idAt = Buffer.from(bytes).indexOf(Buffer.from(template.spanId, "hex"));
  for (let first = 2; first < 60_000; first += 2000) {
    const spans = Array.from({ length: 2000 }, (_, at) => {
      const own = Buffer.from(bytes);
      own.writeUInt32BE(first + at, idAt + 4);
      return { ...template, bytes: own };
    });
    await store.traces.append([arrivalOf({ owner: null, spans })]);
  }
  await store.close();

  vi.stubEnv("NODE_OPTIONS", "--max-old-space-size=128");
  const service = await serveProcess(data, ["--log-level", "silent"]).finally(vi.unstubAllEnvs);
  onTestFinished(() => service.stop());
  const listed = async ({ traceId }) => (await service.get(`/v1/trajectories?trace_id=${traceId}`)).items;
  await expect
    .poll(() => listed(huge), { timeout: 50_000 })
    .toMatchObject([{ derivation_error: expect.stringMatching(/memory/) }]);
  await service.send([small.agent(1, null)]);
  await expect.poll(() => listed(small)).toMatchObject([{ complete: true }]);
});
