import { execFile } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { rate, rateAll, recorderFor, recordScenario, sendCaptures } from "../features/datasets/export/support.ts";
import { spanwheelJson } from "../support/cli.ts";
import { removeFolder, startTestService, type TestService, temporaryFolder } from "../support/service.ts";
import { OK, result } from "../support/spans.ts";
import { BASE, installTrainingTools, inTrainerEnvironment } from "./support/training-tools.ts";

const folder = temporaryFolder();
let service: TestService;
let interpreter: string;

const python = (...args: string[]) => promisify(execFile)(interpreter, args, { cwd: folder, maxBuffer: 2 ** 26 });
const readJson = (name: string) => JSON.parse(readFileSync(join(folder, name), "utf8"));
const exportAs = (format: string, name: string, ...flags: string[]) =>
  spanwheelJson(["export", format, "--out", join(folder, name), "--data", service.data, ...flags]);

beforeAll(async () => {
  interpreter = join(installTrainingTools(), "python");
  service = await startTestService();
  await sendCaptures(service);
  await rateAll(service, 1);

  const record = recorderFor(service, "stockroom");
  const call = { "gen_ai.tool.call.arguments": '{"sku":"K-7"}', ...result({ shelf: "B12" }) };
  const more = (t, start) => [t.tool(2, 1, "locate", call, { start, status: OK })];
  const values = { "gen_ai.conversation.id": "c" };
  await record("Hello \ud83d", "An unrated greeting.", undefined, { values });
  await record("Where is K-7?", "On the second shelf.", { score: 1 }, { values, more });
  await record("When do you open?", "At nine.", { score: 1 });
  await record("When do you open?", "Never.", { score: 0 });
  await record("Where is K-8?", "Sold out.", { correction: "On shelf B12." }, { more });
});
afterAll(async () => {
  await service?.close();
  removeFolder(folder);
});

test("TRL's trainers prepare every row of the three exports", async () => {
  for (const scenario of ["parallel", "subagent"]) await recordScenario(service, scenario);
  for (const { id } of await service.trajectories("agent=parallel")) await rate(service, id, { score: 1 });
  const counts = [];
  for (const format of ["trl-sft", "trl-preference", "trl-unpaired"])
    counts.push((await exportAs(format, `${format}.jsonl`)).examples);

  await inTrainerEnvironment(folder, join(import.meta.dirname, "support/prepare.py"), BASE);
  const { sft, preference, unpaired } = readJson("prepared.json");

  expect([sft.length, preference.length, unpaired.length]).toEqual(counts);
  expect(sft.length).toBeGreaterThan(50);
  const { seen, learned } = sft.find((row) => row.seen.includes("Where is K-7?"));
  expect(seen).toMatch(/An unrated greeting.*"shelf":"B12"/s);
  // Neither the earlier answer nor the tool's result is trained on, and the arguments gained no other tool's keys.
  expect(learned).toBe(
    '<tool_call>\n{"name": "locate", "arguments": {"sku": "K-7"}}\n</tool_call><|im_end|>\nOn the second shelf.<|im_end|>\n',
  );
  expect(preference.map(({ chosen, rejected }) => [chosen, rejected])).toEqual([
    ["On shelf B12.<|im_end|>\n", "Sold out.<|im_end|>\n"],
    ["At nine.<|im_end|>\n", "Never.<|im_end|>\n"],
  ]);
  expect(preference[0].prompt).toContain('{"name": "locate", "arguments": {"sku": "K-7"}}');
  const refused = unpaired.filter(({ label }) => !label).map(({ completion }) => completion);
  expect(refused.sort()).toEqual(["Never.<|im_end|>\n", "Sold out.<|im_end|>\n"]);
  expect(unpaired.some(({ completion }) => completion.startsWith(learned.split("<|im_end|>")[0]))).toBe(true);
});

test("Harbor's validator accepts every ATIF file, and refuses a damaged one", async () => {
  for (const scenario of ["abort-tool", "model-400", "model-retry"]) await recordScenario(service, scenario);
  const { examples } = await exportAs("atif", "atif");
  const files = readdirSync(join(folder, "atif")).map((name) => join("atif", name));
  expect(files).toHaveLength(examples);
  expect(examples).toBeGreaterThan(50);

  const validateAll = `
import json, sys
from harbor.utils.trajectory_validator import TrajectoryValidator
validator = TrajectoryValidator()
print(json.dumps([validator.get_errors() for path in sys.argv[1:] if not validator.validate(path)]))`;
  expect(JSON.parse((await python("-c", validateAll, ...files)).stdout)).toEqual([]);

  const validate = (path: string) => python("-m", "harbor.utils.trajectory_validator", path);
  const withCalls = files.find((name) => readJson(name).steps.some(({ tool_calls }) => tool_calls));
  await validate(withCalls);
  const damaged = readJson(withCalls);
  damaged.steps.find(({ tool_calls }) => tool_calls).observation.results[0].source_call_id = "another";
  writeFileSync(join(folder, "damaged.json"), JSON.stringify(damaged));
  await expect(validate("damaged.json")).rejects.toThrow(/source_call_id/);
});
