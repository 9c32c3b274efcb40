// Task files as spreadsheets and data sets save them.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { spanwheelJson } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
});
afterAll(() => service.close());

let agents = 0;
const tasksOf = async (agent) =>
  (await service.get(`/v1/agents/${agent}/tasks`)).items.map(({ input, reference }) => [input, reference]).sort();
async function imported(text, format = "csv") {
  const agent = `agent${agents++}`;
  const { ignored_fields } = await service.call(`/v1/agents/${agent}/tasks/import`, { format, text });
  return [await tasksOf(agent), ignored_fields];
}

const EXCEL = Buffer.from("input;reference\r\nDon\x92t add caf\xe9;5 \x80\r\n", "latin1");
const TEXT = "input;reference\r\nDon’t add café;5 €\r\n";
test.each([
  ["Windows-1252", EXCEL],
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a mark", Buffer.from(`\ufeff${TEXT}`)],
  ["UTF-16LE", Buffer.from(`\ufeff${TEXT}`, "utf16le")],
  ["UTF-16BE", Buffer.from(`\ufeff${TEXT}`, "utf16le").swap16()],
])("an uploaded file in %s is read", async (name, body) => {
  const headers = { "content-type": "text/plain" };
  await service.request(`/v1/agents/${name}/tasks/import?format=csv`, { method: "POST", headers, body });
  expect(await tasksOf(name)).toEqual([["Don’t add café", "5 €"]]);
});

test("the command reads Excel's default CSV", async () => {
  const file = join(service.data, "tasks.csv");
  writeFileSync(file, EXCEL);
  await spanwheelJson(["task", "import", "excel", file, "--data", service.data]);
  expect(await tasksOf("excel")).toEqual([["Don’t add café", "5 €"]]);
});

test.each([
  ["Request,ground_truth\nq,a", []],
  ["QUERY ; Ground Truth \nq;a", []],
  ["user_input,answer,Reviewed By\nq,a,me", ["Reviewed By"]],
  ["question,answer,groundTruth\nq,the model's,a", ["answer"]],
  ["task,input,Expected Answer,output\nmaths,q,a,b", ["task", "output"]],
  ["Questions\n\nProblem,Solution\nq,a", []],
  ['input,reference,\n"q" ,a,note', ["column 3"]],
])("the columns of %j are read, or reported", async (text, ignored) => {
  expect(await imported(text)).toEqual([[["q", "a"]], ignored]);
});

test("a model's answer does not stand in for a missing ground truth, nor an object for a text", async () => {
  expect(await imported("question,answer,ground_truth\nq,wrong")).toEqual([[["q", null]], ["answer"]]);
  expect(await imported('{"Request": "q", "output": {"a": 1}}', "jsonl")).toEqual([[["q", null]], ["output"]]);
});

test("quotes that merge nothing stay in the text", async () => {
  const [tasks] = await imported('input,reference\nA 5" screen,"x, y"\n"Hi" she said,z\n"""Go"", he\nsaid",w');
  expect(tasks).toEqual([
    ['"Go", he\nsaid', "w"],
    ['"Hi" she said', "z"],
    ['A 5" screen', "x, y"],
  ]);
});

test.each([
  ["jsonl", '[\n{"input": "q", "answer": "a"}\n]'],
  ["jsonl", '// March\n# April\n{"input": "q", "answer": "a", "split": "Train.",},'],
  ["yaml", '// March\n[{"input": "q", "answer": "a"},]'],
])("%s as typed by hand, %#, is read", async (format, text) => {
  expect(await imported(text, format)).toEqual([[["q", "a"]], []]);
});
