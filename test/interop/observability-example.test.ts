// examples/observability as far as it goes without Docker: its own files, on real programs, with local addresses.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { DASHBOARD_FILE } from "../../examples/observability/dashboard.ts";
import { CLI } from "../support/cli.ts";
import { clientOf, removeFolder, startTestService, temporaryFolder } from "../support/service.ts";
import { ERROR, OK, START_MS, trace, usage } from "../support/spans.ts";
import { BUILD_TIMEOUT_MS, installProgram } from "./support/builds.ts";
import { freeAddress } from "./support/process.ts";
import { ROOT, startCollector, startPrometheus } from "./support/programs.ts";

const EXAMPLE = join(ROOT, "examples", "observability");

const SERVICES = ["collector", "grafana", "jaeger", "keys", "prometheus", "spanwheel"];

test.each([
  ["compose.yaml", SERVICES],
  ["compose.yaml:compose.clickhouse.yaml", [...SERVICES, "clickhouse", "postgres"].sort()],
])("%s is valid, publishes on loopback only, and names files that exist", (COMPOSE_FILE, names) => {
  const env = { ...process.env, COMPOSE_FILE, DATABASE_PASSWORD: "secret" };
  const output = execFileSync(installProgram("docker-compose"), ["config", "--format", "json"], { cwd: EXAMPLE, env });
  const { services } = JSON.parse(output.toString());
  expect(Object.keys(services).sort()).toEqual(names);
  expect(services.keys.environment?.SPANWHEEL_CLICKHOUSE_URL).toBe(
    services.spanwheel.environment.SPANWHEEL_CLICKHOUSE_URL,
  );
  const all = (field: string) => Object.values(services).flatMap((service) => service[field] ?? []);
  expect(new Set(all("ports").map(({ host_ip }) => host_ip))).toEqual(new Set(["127.0.0.1"]));
  const files = [
    ...all("volumes").flatMap(({ type, source }) => (type === "bind" ? [source] : [])),
    ...all("build").map(({ context, dockerfile }) => join(context, dockerfile)),
  ];
  expect(files.filter((file) => !existsSync(file))).toEqual([]);
});

describe("the dashboard, on a Prometheus that scrapes two replicas", () => {
  const folder = temporaryFolder();
  const { panels } = JSON.parse(readFileSync(DASHBOARD_FILE, "utf8"));
  const stops: (() => Promise<void>)[] = [];
  let prometheus: Awaited<ReturnType<typeof startPrometheus>>;
  let collector: Awaited<ReturnType<typeof startCollector>>;
  let reader: ReturnType<typeof clientOf>;
  const { agent, model, tool, traceId } = trace();
  const start = Date.now() - START_MS;

  function localCopy(name: string, replacements: Record<string, string> = {}) {
    let text = readFileSync(join(EXAMPLE, name), "utf8").replaceAll("/keys/", `${folder}/keys/`);
    for (const [from, to] of Object.entries(replacements)) text = text.replace(from, to);
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  }

  async function ask(expr: string) {
    const query = expr.replaceAll("$window", "1h").replaceAll("$agent", ".+").replaceAll("$__rate_interval", "5m");
    const { data } = await prometheus.get(`/api/v1/query?${new URLSearchParams({ query })}`);
    return Object.fromEntries(
      data.result.map(({ metric, value }) => [Object.values(metric).join(" "), Number(value[1])]),
    );
  }
  const targetOf = (title: string) => panels.find((panel) => panel.title === title).targets[0];
  const panel = (title: string) => ask(targetOf(title).expr);

  beforeAll(async () => {
    const data = join(folder, "data");
    const replicas = [
      await startTestService({ data, requireKeys: true }),
      await startTestService({ data, requireKeys: true }),
    ];
    stops.push(...replicas.map(({ close }) => close));
    writeFileSync(join(folder, "spanwheel"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 });
    const env = { ...process.env, SPANWHEEL_DATA: data, PATH: folder + delimiter + process.env.PATH };
    for (const _ of ["first start", "second start"])
      execFileSync("sh", [join(EXAMPLE, "make-keys.sh"), join(folder, "keys")], { env });
    expect(await replicas[0].store.keys.list()).toHaveLength(2);
    reader = clientOf(replicas[1].url, readFileSync(join(folder, "keys/read/key"), "utf8"));

    const endpoints = { SPANWHEEL_URL: replicas[0].url, JAEGER_OTLP_URL: `http://${await freeAddress()}` };
    collector = await startCollector(folder, endpoints, [localCopy("collector-key.yaml")]);
    stops.push(() => collector.stop("SIGKILL"));
    const config = localCopy("prometheus.yaml", {
      "15s": "2s",
      '"spanwheel:4318"': replicas.map(({ url }) => `"${new URL(url).host}"`).join(", "),
      "collector:8888": `127.0.0.1:${collector.metricsPort}`,
    });
    prometheus = await startPrometheus(folder, config);
    stops.push(prometheus.stop);
    await vi.waitFor(async () => expect(await ask("sum(up)")).toEqual({ "": 3 }), { timeout: 120_000, interval: 500 });
  }, BUILD_TIMEOUT_MS);

  afterAll(async () => {
    for (const stop of stops.reverse()) await stop();
    removeFolder(folder);
  });

  test("counts a turn once, and moves it out of unknown when its root arrives", async () => {
    await collector.send([
      model(2, 1, usage(740, 56), { start }),
      tool(3, 1, "pay", {}, { start, duration: 250, status: ERROR }),
      tool(4, 1, "look", {}, { start, duration: 50 }),
    ]);
    await expect.poll(() => panel("Turns in the window")).toEqual({ ok: 0, failed: 0, unknown: 1 });
    await collector.send([agent(1, null, {}, { start, duration: 2000, status: OK })]);
    await expect.poll(() => panel("Turns in the window")).toEqual({ ok: 1, failed: 0, unknown: 0 });
  });

  test("every other query gives the right figures", async () => {
    const minutes = (await ask('max(spanwheel_window_seconds{window="1h"})'))[""] / 60;
    const perMinute = (count: number) => expect.toSatisfy((value) => Math.abs(value * minutes - count) <= count / 20);
    const positive = expect.toSatisfy((value) => value > 0);
    const expected = {
      "Turns in the window": { ok: 1, failed: 0, unknown: 0 },
      "Tool calls in the window": { ok: 0, failed: 1, unknown: 1 },
      "Turns a minute": { ok: perMinute(1), failed: 0, unknown: 0 },
      "Tool calls a minute": { ok: 0, failed: perMinute(1), unknown: perMinute(1) },
      "Tools that failed": { "test pay": 1 },
      "Tools with unknown outcomes": { "test look": 1 },
      "Turn duration": { "test p50": 2, "test p95": 2 },
      "Slowest tools, p95": { "test pay": 0.25, "test look": 0.05 },
      "Tokens a minute": { input: perMinute(740), output: perMinute(56) },
      "Spans a second": expect.objectContaining({ stored: positive }),
      "Time to store an export, p95": { "": positive },
      "Waiting in the Collector": { "": 0 },
    };
    const titles = panels.filter(({ datasource }) => datasource?.type === "prometheus").map(({ title }) => title);
    const answers = async () =>
      Object.fromEntries(await Promise.all(titles.map(async (title) => [title, await panel(title)])));
    await expect.poll(answers).toEqual(expected);
    const [, documented] = /```promql([^`]+)/.exec(readFileSync(join(ROOT, "docs/observability.md"), "utf8"));
    expect(await ask(documented)).toEqual({ "": perMinute(1) });
  });

  test("the trace panel's search finds the turn, for the service that its picker offers", async () => {
    const [service] = Object.keys(await ask("max by (service) (spanwheel_service_info)"));
    const tags = JSON.stringify(Object.fromEntries([targetOf("Newest traces with a failure").tags.split("=")]));
    expect((await reader.get(`/api/traces?${new URLSearchParams({ service, tags })}`)).data).toMatchObject([
      { traceID: traceId },
    ]);
  });
});
