import { execFile } from "node:child_process";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { EXPORTED_TURN } from "../support/exporters.ts";
import { makeKey } from "../support/operator.ts";
import { freePort } from "../support/ports.ts";
import { clientOf, startTestService, type TestService } from "../support/service.ts";
import { cache } from "./support/hosts.ts";

const run = promisify(execFile);
const VENV = join(cache, "python-exporters");
const PYTHON = join(VENV, "bin", "python");

async function installExporters() {
  const [wanted, installed] = [join(import.meta.dirname, "python/requirements.txt"), join(VENV, "requirements.txt")];
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return;
  await run("python3", ["-m", "venv", "--clear", VENV]);
  await run(PYTHON, ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", wanted]);
  copyFileSync(wanted, installed);
}

let service: TestService;
let key: string;
beforeAll(async () => {
  await installExporters();
  service = await startTestService({ grpcPort: await freePort(), requireKeys: true });
  ({ key } = await makeKey(service.store, { scopes: ["ingest", "read"] }));
});
afterAll(() => service?.close());

describe.each(["http", "grpc"])("the official Python %s exporter", (transport) => {
  async function send(variables = {}) {
    const env = {
      OTEL_EXPORTER_OTLP_ENDPOINT: transport === "http" ? service.url : `http://${service.grpcAddress}`,
      OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${key}`,
      ...variables,
    };
    const { stdout, stderr } = await run(PYTHON, [join(import.meta.dirname, "python/export_turn.py"), transport], {
      env,
    });
    const { result, trace_id } = JSON.parse(stdout);
    await service.settled();
    return { result, stderr, turns: await clientOf(service.url, key).trajectories(`trace_id=${trace_id}`) };
  }
  const delivered = { result: "SUCCESS", turns: [{ agent: "python", ...EXPORTED_TURN }] };

  // The gRPC exporter does not take deflate from the environment.
  const compressions = transport === "http" ? ["gzip", "deflate"] : ["gzip"];
  test.each([{}, ...compressions.map((name) => ({ OTEL_EXPORTER_OTLP_COMPRESSION: name }))])(
    "delivers a turn with %j",
    async (variables) => expect(await send(variables)).toMatchObject({ ...delivered, stderr: "" }),
  );

  test("is told that its key is refused, and nothing is stored", async () => {
    expect(await send({ OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Bearer%20swk_unknown" })).toEqual({
      result: "FAILURE",
      stderr: expect.stringMatching(/401|UNAUTHENTICATED/),
      turns: [],
    });
  });

  test("retries after the store failed once", async () => {
    const append = vi.spyOn(service.store.traces, "append").mockRejectedValueOnce(new Error("disk full"));
    onTestFinished(() => append.mockRestore());
    expect(await send()).toMatchObject(delivered);
    expect(append).toHaveBeenCalledTimes(2);
  });
});
