// Records the shop's agent, trains its model, approves the result and records the agent again.

import { randomUUID } from "node:crypto";
import { mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { type Agent, EXAMPLES, SAMPLING, type Served, startAgent } from "./agent.ts";
import { serving, spanwheel, stopAll } from "./commands.ts";
import { EVERYDAY, type Request, requests, UNSEEN } from "./requests.ts";
import { work } from "./worker.ts";

const BASE = "HuggingFaceTB/SmolLM2-135M-Instruct";
const [RECORDED, TRAINING_TASKS, HOLDOUT_TASKS, RECORDED_AFTER] = [64, 64, 40, 64];
const AT_ONCE = 4;
const RECIPE = "--rounds 3 --epochs 1 --batch-size 2 --learning-rate 0.0005";

const { values, positionals: trainOptions } = parseArgs({
  options: { seed: { type: "string", default: "1" } },
  allowPositionals: true,
});
const seed = Number(values.seed);
const folder = await mkdtemp(join(tmpdir(), "spanwheel-shop-"));
const [data, models] = [
  ["--data", join(folder, "data")],
  ["--models", join(folder, "models")],
];
const password = randomUUID();
const asOwner = (...words: string[]): Promise<string> =>
  spanwheel([...words, ...data, "--operator", "owner", "--password-stdin"], password);
const step = (title: string): void => console.log(`\n[${(performance.now() / 60_000).toFixed(1)} min] ${title}`);

const isRight = ({ call }: Request, { answer, calls }: Served): boolean =>
  typeof answer === "string" &&
  calls.every(
    (made) =>
      made.name === call.name &&
      JSON.stringify(JSON.parse(made.arguments)).toLowerCase() === JSON.stringify(call.arguments).toLowerCase(),
  );

/** Gives the share of turns that failed. */
async function record(agent: Agent, asked: Request[]): Promise<number> {
  const [queue, counts] = [asked.values(), { failed: 0, right: 0 }];
  async function serveNext(): Promise<void> {
    for (const request of queue) {
      const served = await agent.serve(request.input);
      counts.failed += Number(served.answer instanceof Error);
      counts.right += Number(isRight(request, served));
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, serveNext));
  await agent.flush();
  console.log(`${counts.failed} of ${asked.length} turns failed, and ${counts.right} told of the right record.`);
  return counts.failed / asked.length;
}

/** The tasks of one wording are a group, so that they count as one sample. */
async function importTasks(api: string[]): Promise<void> {
  const asTask =
    (split: string) =>
    ({ input, wording, call }: Request) => ({
      input,
      history: EXAMPLES,
      group: wording,
      split,
      expect: { calls: [call], no_failed_calls: true },
    });
  const training = new Map(requests(EVERYDAY, TRAINING_TASKS, seed + 1000).map((one) => [one.input, one]));
  const tasks = [
    ...training.values().map(asTask("train")),
    ...requests(UNSEEN, HOLDOUT_TASKS, seed + 2000).map(asTask("holdout")),
  ];
  await writeFile(join(folder, "tasks.json"), JSON.stringify(tasks));
  console.log(await spanwheel(["task", "import", "shop", join(folder, "tasks.json"), ...api]));
}

process.once("SIGTERM", () => stopAll().then(() => process.exit(1)));

try {
  step(`Starting a service in ${folder}, and the model.`);
  await spanwheel(["operator", "create", "owner", ...data, "--password-stdin"], password);
  const { key } = JSON.parse(
    await spanwheel(["key", "create", "--scope", "ingest,agent,read,manage,worker", ...data, "--json"]),
  );
  const endpoint = await serving(["serve", "--port", "0", ...data]);
  process.env.SPANWHEEL_KEY = key;
  const api = ["--url", endpoint];
  const model = { name: BASE, base_url: await serving(["model", "serve", "--base", BASE, ...models]) };
  const agent = startAgent({ endpoint, key, spoolDir: join(folder, "spool") }, model);
  console.log(`To watch, open ${endpoint} and sign in as owner, with the password ${password}`);

  step("Recording the agent.");
  const before = await record(agent, requests(EVERYDAY, RECORDED, seed));

  step("Training.");
  await asOwner(
    "improve-settings",
    "shop",
    "--set",
    `agent_model=${JSON.stringify({ ...model, ...SAMPLING })}`,
    "--set",
    "use_workers=true",
  );
  await importTasks(api);
  const recipe = [...RECIPE.split(" "), "--seed", String(seed), ...trainOptions];
  const train = ["train", "shop", "--base", BASE, "--no-mine", ...recipe, ...api, ...models, "--json"];
  const trained = new AbortController();
  // One run at a time, or the two models' servers would fight over the processor.
  const working = work(agent, { endpoint, key }, trained.signal);
  const [output] = await Promise.all([spanwheel(train).finally(() => trained.abort()), working]);
  const { release } = JSON.parse(output);
  console.log(await spanwheel(["release", "show", release.id, ...api]));
  if (release.verdict.verdict !== "pass") throw new Error("the model did not pass, so it is not approved");

  step("Approving it, and recording the agent again.");
  await serving(["model", "serve", release.id, ...api, ...models]);
  await asOwner("release", "approve", release.id, "--digest", release.digest);
  const after = await record(agent, requests(EVERYDAY, RECORDED_AFTER, seed + 3000));
  await agent.shutdown();
  console.log(await spanwheel(["status", ...api]));

  step(`Failed turns went from ${Math.round(before * 100)}% to ${Math.round(after * 100)}%.`);
  if (after > before / 2) throw new Error("that is more than half as often");
} finally {
  await stopAll();
}
