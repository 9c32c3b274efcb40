// Serves weights with llama.cpp or vLLM, under their name and under their digest.
import { statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Training } from "../../../api/trainings.ts";
import { fileDigest } from "../../../lib/file-digest.ts";
import { otherWeights } from "../../../model/weights.ts";
import { isInstalled, type Program, start } from "./programs.ts";

type Server = Training["options"]["server"];

export interface Address {
  host: string;
  port: number;
}

export interface Serving extends Address {
  /** A GGUF file for llama.cpp, or a folder for vLLM. */
  weights: string;
  name: string;
  context_window: number;
  /** Refuses any others. */
  weights_digest?: string;
}

/** Calls that llama.cpp answers at once. Each gets a whole context. */
export const SLOTS = 4;
const POLL_MS = 200;
const PROGRAMS = { "llama.cpp": "llama-server", vllm: "vllm" };
const HOW_TO_INSTALL = {
  "llama.cpp":
    "install llama.cpp, for instance with `conda install -c conda-forge llama.cpp` or `brew install llama.cpp`",
  vllm: "install it with `pip install vllm`",
};

export const weightsIn = (folder: string, server: Server): string =>
  join(folder, server === "vllm" ? "model" : "model.gguf");

export function requireServer(server: Server): void {
  if (!isInstalled(PROGRAMS[server])) throw new Error(`${PROGRAMS[server]} is not on PATH; ${HOW_TO_INSTALL[server]}`);
}

export function urlOf({ host, port }: Address): string {
  const reached = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host;
  return `http://${reached.includes(":") ? `[${reached}]` : reached}:${port}/v1`;
}

function argumentsOf(server: Server, { weights, name, context_window, host, port }: Serving, digest: string): string[] {
  const own =
    server === "vllm"
      ? [
          ["serve", weights, "--served-model-name", name, digest, "--max-model-len", context_window],
          ["--enable-auto-tool-choice", "--tool-call-parser", "hermes"],
        ]
      : [
          ["--model", weights, "--alias", `${name},${digest}`, "--ctx-size", SLOTS * context_window],
          ["--parallel", SLOTS, "--jinja", "--offline", "--no-webui", "--no-slots"],
        ];
  return [...own.flat(), "--host", host, "--port", port].map(String);
}

/** Resolves once the server lists the digest, which is taken from the files now. */
export async function serveModel(serving: Serving, signal: AbortSignal): Promise<Program> {
  const { weights, name } = serving;
  const server = statSync(weights).isDirectory() ? "vllm" : "llama.cpp";
  requireServer(server);
  const weights_digest = await fileDigest(weights);
  if ((serving.weights_digest ?? weights_digest) !== weights_digest)
    throw new Error(`${weights} is not ${name}: its digest is ${weights_digest}, not ${serving.weights_digest}`);

  const program = start(PROGRAMS[server], [PROGRAMS[server], ...argumentsOf(server, serving, weights_digest)], signal);
  program.output.resume();
  const model = { name, base_url: urlOf(serving), weights_digest };
  const stopped = program.ended.then(() => Promise.reject(new Error(`${PROGRAMS[server]} stopped`)));
  const isReady = (): Promise<boolean> =>
    fetch(`${model.base_url}/models`, { signal })
      .then(async (reply) => !(await otherWeights(model, reply)))
      .catch(() => false);
  while (!(await Promise.race([stopped, sleep(POLL_MS).then(isReady)])));
  return program;
}
