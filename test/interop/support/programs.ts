// Real programs, each on loopback ports of its own.
import { join } from "node:path";
import { freePort } from "../../support/ports.ts";
import { clientOf } from "../../support/service.ts";
import { buildCollector, installProgram } from "./builds.ts";
import { runJaeger } from "./jaeger.ts";
import { freeAddress, startProgram } from "./process.ts";

export const ROOT = join(import.meta.dirname, "../../..");

/** These programs share paths with Spanwheel, but its contracts do not bind their answers. */
export const otherClient = (url: string) => clientOf(url, undefined, {}, async (_, response) => response);

/** The Collector on the shipped configuration, with its queue in `folder`. */
export async function startCollector(
  folder: string,
  env: { SPANWHEEL_URL: string; JAEGER_OTLP_URL: string; SPANWHEEL_INGEST_KEY?: string },
  overlays: string[] = [],
) {
  const program = buildCollector();
  const [http, grpc, metricsPort] = [await freeAddress(), await freeAddress(), await freePort()];
  const own = {
    COLLECTOR_HTTP_ADDRESS: http,
    COLLECTOR_GRPC_ADDRESS: grpc,
    COLLECTOR_METRICS_PORT: String(metricsPort),
    COLLECTOR_QUEUE_DIR: join(folder, "queue"),
  };
  const configs = [join(ROOT, "collector-config.yaml"), ...overlays].map((file) => `--config=${file}`);
  const url = `http://${http}`;
  const running = await startProgram([program, ...configs], url, { env: { ...env, ...own } });
  return { ...running, ...otherClient(url), grpc, metricsPort };
}

export async function startJaeger(folder: string) {
  const running = await runJaeger(folder, { memory: { max_traces: 1000 } });
  return { ...running, ...otherClient(running.url) };
}

export async function startPrometheus(folder: string, configFile: string) {
  const [program, address] = [installProgram("prometheus"), await freeAddress()];
  const args = [
    `--config.file=${configFile}`,
    `--storage.tsdb.path=${join(folder, "tsdb")}`,
    `--web.listen-address=${address}`,
  ];
  const url = `http://${address}`;
  return { ...(await startProgram([program, ...args], `${url}/-/ready`)), ...otherClient(url) };
}
