import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import { stateOf } from "../../../api/training-text.ts";
import { MODEL_SERVERS, type Training, TrainingOptions } from "../../../api/trainings.ts";
import { fileDigest } from "../../../lib/file-digest.ts";
import { baseUrl } from "../../../lib/terminal/arguments.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { AgentName } from "../../../model/fields.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import type { TrainingStores } from "../stores.ts";
import { requireServer, urlOf } from "../trainer/model-server.ts";
import { removeEnded, runTraining } from "../trainer/run.ts";
import { freePort, LOOPBACK, portOf, type ServingOptions, withServingOptions } from "./address.ts";

interface Options
  extends ApiOptions,
    ServingOptions,
    Partial<Pick<Training["options"], "base" | "server" | "teacher">> {
  modelUrl?: string;
  cheaper?: boolean;
  mine: boolean;
  cancel?: boolean;
  list?: boolean;
}

const NUMBERS = {
  rounds: "in each the model tries the training tasks, and then learns",
  tries: "on each training task in a round, at most; 0 learns from recordings alone",
  max_examples: "of recorded turns, and as many of tasks",
  max_length: "leave out examples with more tokens",
  epochs: "passes over the examples in each round",
  learning_rate: "at the start of each round",
  batch_size: "examples in each step",
  seed: "of the tries and of the training",
} as const;

function number(text: string): number {
  if (!text.trim() || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

const NUMBER_OPTIONS = (Object.keys(NUMBERS) as (keyof typeof NUMBERS)[]).map((name) => {
  const description = `${NUMBERS[name]} (default: ${TrainingOptions.shape[name].parse(undefined)})`;
  return [name, new Option(`--${name.replace("_", "-")} <n>`, description).argParser(number)] as const;
});

async function portsInUse(api: Client, agent: string): Promise<(number | undefined)[]> {
  const { items } = await api.call("GET /v1/agents/:agent/releases", { params: { agent } });
  const approved = items.filter(({ status }) => status === "active" || status === "superseded");
  return approved.map(({ model }) => (model && "base_url" in model ? portOf(model.base_url) : undefined));
}

/** What is not typed again is taken from the training that is open. */
async function wanted(api: Client, agent: string, options: Options, open?: Training): Promise<TrainingOptions> {
  const { base, server, teacher, host = LOOPBACK, port, modelUrl } = options;
  if (!base && !open) throw new Error("name the model to start from with --base");
  const isFolder = base && existsSync(base);
  const address = async (): Promise<string> =>
    urlOf({ host, port: port ?? (await freePort(host, await portsInUse(api, agent))) });
  const typed = {
    base: isFolder ? resolve(base) : base,
    base_digest: isFolder ? await fileDigest(base) : undefined,
    base_url: modelUrl ?? open?.options.base_url ?? (await address()),
    server,
    teacher,
    goal: options.cheaper ? "cheaper" : undefined,
    ...Object.fromEntries(NUMBER_OPTIONS.map(([name, flag]) => [name, options[flag.attributeName() as keyof Options]])),
  };
  const given = Object.entries(typed).filter(([, value]) => value !== undefined);
  return TrainingOptions.parse({ ...open?.options, ...Object.fromEntries(given) });
}

const describeAll = (items: Training[]): string =>
  table(
    ["ID", "STARTED", "BASE", "STATE", "RELEASE"],
    items.map((one) => [one.id, one.started_at.slice(0, 10), one.options.base, stateOf(one), one.release_id]),
  );

async function train(api: Client, agent: string, options: Options, store?: TrainingStores): Promise<void> {
  const params = { agent };
  const { items } = await api.call("GET /v1/agents/:agent/trainings", { params });
  if (options.list) return print(options, { items }, () => describeAll(items));
  const open = items.find(({ ending }) => !ending);
  if (options.cancel) {
    if (!open) throw new Error("this agent has no open training");
    const cancelled = await api.call("POST /v1/trainings/:id/cancel", { params: open });
    removeEnded(options.models, [cancelled]);
    return print(options, cancelled, ({ id }) => `Training ${id} is cancelled.`);
  }

  removeEnded(options.models, items);
  const body = await wanted(api, agent, options, open);
  requireServer(body.server);
  if (options.mine && !open) await api.call("POST /v1/agents/:agent/tasks/mine", { params, body: {} });
  const opened = await api.call("POST /v1/agents/:agent/trainings", { params, body });
  console.error(open ? `Resuming the training ${opened.id}.` : `Training ${opened.id} started.`);
  const { host = LOOPBACK, port = portOf(body.base_url) ?? (await freePort(host)) } = options;
  const { training, cycle } = await runTraining(api, opened, {
    ...options,
    address: { host, port },
    typed: options,
    store,
  });

  const release =
    training.release_id && (await api.call("GET /v1/releases/:id", { params: { id: training.release_id } }));
  const serving = `Serve it with: ${ownCommand(`model serve ${training.release_id}`)}`;
  const resuming = `Resume it with: ${ownCommand(`train ${agent}`)}`;
  const last = !training.ending ? resuming : release ? serving : training.ending.note;
  print(options, { ...training, release: release || null, cycle }, () => oneLine(last));
  if (training.ending?.status !== "measured") process.exitCode = 1;
}

export function trainCommand(cli: Cli<TrainingStores>): Command {
  const command = withApiOptions(new Command("train"))
    .description("train a model on an agent's turns, measure it, and leave it for a person to approve")
    .addHelpText("after", "\nWith --url the key needs the scopes read, manage and worker. Run it again to resume.")
    .argument("<agent>")
    .option("--base <model>", "the model to start from: a name on the Hugging Face Hub, or a folder")
    .option("--teacher <model>", "learn only from the recorded turns of this model")
    .option("--cheaper", "pass it if it is no worse and cheaper, where by default it must be better")
    .addOption(new Option("--server <name>", "what serves the model (default: llama.cpp)").choices(MODEL_SERVERS))
    .option("--model-url <url>", "where the agent is to reach it (default: from --host and --port)", baseUrl)
    .option("--no-mine", "do not first add tasks from recorded turns")
    .option("--list", "list the agent's trainings")
    .option("--cancel", "stop the agent's open training");
  for (const [, option] of NUMBER_OPTIONS) command.addOption(option);
  return withServingOptions(command).action((typed: string, options: Options) =>
    cli.api(options, (api) => {
      const run = (store?: TrainingStores): Promise<void> => train(api, AgentName.parse(typed), options, store);
      return options.url ? run() : cli.store(options, run);
    }),
  );
}
