import { existsSync, renameSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command } from "commander";
import type { Client } from "../../../api/client.ts";
import { fileDigest } from "../../../lib/file-digest.ts";
import { makePrivateFolder } from "../../../lib/files.ts";
import { oneLine } from "../../../lib/terminal/output.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { requireServer, type Serving, serveModel, urlOf, weightsIn } from "../trainer/model-server.ts";
import { runJob } from "../trainer/python-job.ts";
import { keptFolder } from "../trainer/rounds.ts";
import { freePort, LOOPBACK, portOf, type ServingOptions, withServingOptions } from "./address.ts";

interface Options extends ApiOptions, ServingOptions {
  base?: string;
  weights?: string;
}

type Model = Omit<Serving, "host" | "port"> & { port?: number };

const BASE_CONTEXT = 16_384;

async function ofRelease(api: Client, id: string, options: Options): Promise<Model> {
  const { model } = await api.call("GET /v1/releases/:id", { params: { id } });
  if (!model || !("base_url" in model) || !model.weights_digest) throw new Error("this release names no weights");
  const folder = keptFolder(options.models, model.weights_digest);
  const weights = options.weights ?? [weightsIn(folder, "llama.cpp"), weightsIn(folder, "vllm")].find(existsSync);
  if (!weights)
    throw new Error(`its weights are not in ${options.models}; copy them there, or name them with --weights`);
  return { ...model, weights: resolve(weights), port: portOf(model.base_url) };
}

async function ofBase(base: string, { models }: Options, signal: AbortSignal): Promise<Model> {
  requireServer("llama.cpp");
  makePrivateFolder(models);
  const out = join(models, `base-${process.pid}`);
  const context = await runJob({ base, server: "llama.cpp", max_length: BASE_CONTEXT, out }, signal);
  const kept = keptFolder(models, await fileDigest(weightsIn(out, "llama.cpp")));
  if (existsSync(kept)) rmSync(out, { recursive: true });
  else renameSync(out, kept);
  return { name: base, weights: weightsIn(kept, "llama.cpp"), context_window: Math.min(context, BASE_CONTEXT) };
}

export function modelCommand(cli: Cli): Command {
  const command = new Command("model").description("serve trained models");
  withServingOptions(withApiOptions(command.command("serve")))
    .description("serve a release's weights, after checking their digest, until Ctrl-C")
    .argument("[release]")
    .option("--weights <path>", "a GGUF file for llama.cpp or a folder for vLLM (default: those in --models)")
    .option("--base <model>", "instead of a release, a model as training would start from it")
    .action(async (id: string | undefined, options: Options) => {
      const { base, host = LOOPBACK } = options;
      if (!id === !base) throw new Error("name either a release, or a model with --base");
      const signal = stopSignal();
      try {
        const model = await (base
          ? ofBase(base, options, signal)
          : cli.api(options, (api) => ofRelease(api, id ?? "", options)));
        const serving = { ...model, host, port: options.port ?? model.port ?? (await freePort(host)) };
        const { ended } = await serveModel(serving, signal);
        console.log(oneLine(`Serving ${model.name} at ${urlOf(serving)}`));
        await ended;
      } catch (error) {
        if (!signal.aborted) throw error;
      }
    });
  return command;
}
