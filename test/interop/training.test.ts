// The real command, TRL, llama.cpp and a real model. The recorded agent's model is scripted.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { serveModel, urlOf } from "../../src/features/training/index.ts";
import { configure } from "../features/feedback/turns.ts";
import { chatEndpoint } from "../features/loop/replay/shop.ts";
import { CLI, spanwheel } from "../support/cli.ts";
import { makeKey, signedInOperator } from "../support/operator.ts";
import { freePort } from "../support/ports.ts";
import { clientOf, removeFolder, startTestService, temporaryFolder } from "../support/service.ts";
import { spansOf, turn, WORKED } from "../support/turns.ts";
import { BASE, installTrainingTools, inTrainerEnvironment } from "./support/training-tools.ts";

const folder = temporaryFolder();
const models = join(folder, "models");
beforeAll(() => void vi.stubEnv("PATH", [process.env.PATH, installTrainingTools()].join(delimiter)));
afterAll(() => removeFolder(folder));

function started(...words: string[]) {
  const child = spawn(process.execPath, [CLI, ...words]);
  const run = { child, said: "", ended: once(child, "close") };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (run.said += text));
  onTestFinished(() => void child.kill());
  return run;
}

test("llama.cpp reads each family as Transformers does", async () => {
  await inTrainerEnvironment(folder, join(import.meta.dirname, "support/families.py"), BASE);
  const { text, tokens, next } = JSON.parse(readFileSync(join(folder, "expected.json"), "utf8"));
  expect(Object.keys(next)).toHaveLength(3);
  for (const [name, expected] of Object.entries(next)) {
    const address = { host: "127.0.0.1", port: await freePort() };
    const weights = join(folder, `${name}-out/model.gguf`);
    const server = await serveModel({ ...address, name, weights, context_window: 256 }, new AbortController().signal);
    onTestFinished(server.stop);
    const llama = clientOf(new URL(urlOf(address)).origin, undefined, {}, async (_, response) => response);
    if (name === "llama") expect((await llama.call("/tokenize", { content: text })).tokens).toEqual(tokens);
    const answer = await llama.call("/completion", { prompt: tokens, n_predict: 1, n_probs: 20, temperature: 0 });
    const found = new Map(answer.completion_probabilities[0].top_logprobs.map(({ id, logprob }) => [id, logprob]));
    for (const [id, logprob] of Object.entries(expected)) expect(found.get(Number(id)), name).toBeCloseTo(logprob, 0);
  }
});

test("a training with only a URL and a key is killed, resumes, and ends with a measured candidate", {
  timeout: 1_200_000,
}, async () => {
  const service = await startTestService();
  onTestFinished(service.close);
  const op = await signedInOperator(service.url, service.store);
  const { key } = await makeKey(service.store, { scopes: ["read", "manage", "worker"], agent: "shop" });
  const words = "red blue green pink gold grey white black brown teal".split(" ");
  const mended = [
    ["find", { order: "#7" }, { error: "no order #7" }],
    ["find", { order: "7" }, WORKED],
  ];
  const recorded = [
    ...words.map((word) => turn({ prompt: "Shop.", asked: `Is it ${word}?`, answer: "Quack." })),
    turn({ prompt: "Shop.", asked: "Find #7", calls: mended }),
  ];
  await service.send(spansOf(recorded));
  const task = (split: string) => (word: string) => ({
    input: `${split}: is it ${word}?`,
    split,
    answer_contains: ["quack"],
  });
  await op.call("/v1/agents/shop/tasks", {
    tasks: [...words.map(task("holdout")), ...words.slice(0, 2).map(task("train"))],
  });
  const { endpoint } = await chatEndpoint(() => ({ content: "No." }));
  await configure(service, "shop", { agent_model: { ...endpoint, temperature: 0, max_tokens: 8 } });

  const reach = ["--url", service.url, "--key", key, "--models", models];
  const recipe = `--base ${BASE} --no-mine --tries 2 --epochs 1 --batch-size 1 --learning-rate 0.001 --port ${await freePort()}`;
  const first = started("train", "shop", ...recipe.split(" "), ...reach);
  const training = async () => (await op.get("/v1/agents/shop/trainings")).items[0];
  const steps = async () => (await training())?.progress?.rounds[0]?.losses.length ?? 0;
  await expect.poll(steps, { timeout: 600_000, interval: 200 }).toBeGreaterThanOrEqual(4);
  first.child.kill("SIGKILL");
  await first.ended;
  expect((await training()).release_id).toBeNull();

  const second = await spanwheel(["train", "shop", "--json", ...reach]);
  expect([second.code, second.stderr]).toEqual([
    0,
    expect.stringMatching(/Resuming from the checkpoint at step [2-9] of 10/),
  ]);
  const { progress, release } = JSON.parse(second.stdout);
  expect(progress.rounds).toMatchObject([
    { examples: { good_turn: 10, mended_call: 1 }, tasks_tried: 2, tasks_solved: 0 },
    { examples: { best_try: 2 }, tasks_solved: 2 },
  ]);
  const { losses } = progress.rounds[0];
  expect(losses.map(({ step }) => step)).toEqual([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1]);
  expect(losses[9].loss).toBeLessThan(losses[0].loss / 2);
  expect(release).toMatchObject({ status: "candidate", verdict: { verdict: "pass" } });
  const hex = release.model.weights_digest.slice("sha256:".length);
  expect(readdirSync(models)).toEqual([hex]);

  const server = started("model", "serve", release.id, ...reach);
  await expect.poll(() => server.said).toContain(`Serving ${release.model.name} at ${release.model.base_url}`);
  server.child.kill("SIGKILL");
  const isUp = () => fetch(`${release.model.base_url}/models`).then(Boolean, () => false);
  await expect.poll(isUp).toBe(false);
  appendFileSync(join(models, hex, "model.gguf"), "changed");
  const refused = await spanwheel(["model", "serve", release.id, ...reach]);
  expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining(`is not ${release.model.name}`)]);
});
