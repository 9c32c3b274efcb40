import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sdkSnippet } from "../../../src/web/lib/sdk-snippet.ts";
import { serviceForTests } from "./support.ts";

const harness = serviceForTests();
const run = (code: string) => harness.node(["--input-type=module", "-e", code]);

test("the snippet on the empty page shows a failed call with its error", async () => {
  expect(await run(sdkSnippet(harness.service.url))).toEqual({ code: 0, stdout: "", stderr: "" });
  expect(await harness.turnsOf("my-agent")).toMatchObject([
    { complete: true, tool_calls: [{ outcome: "failed", error: expect.stringContaining("no-such-notes.txt") }] },
  ]);
});

test.each([
  ["throws", 'throw new Error("no order 7")'],
  ["returns its error as text", 'return "Error: no order 7"'],
])("the first snippet of the docs shows a tool that %s", async (_name, body) => {
  const docs = readFileSync(join(import.meta.dirname, "../../../docs/sdk.md"), "utf8");
  const application = `const [question, systemPrompt, id, model] = ["Where is it?", "Help.", 7, "m"];
    const findOrder = async () => { ${body} }, requestFor = () => ({});
    const openai = { chat: { completions: { create: async () => ({ choices: [{ message: { content: "Sorry." } }] }) } } };`;
  const before = (await harness.turnsOf("support")).length;
  await run(`${application}\n${/```ts\n(.*?)```/s.exec(docs)?.[1]}`);
  expect((await harness.turnsOf("support")).slice(before)).toMatchObject([
    { tool_calls: [{ name: "find_order", outcome: "failed", error: expect.stringContaining("no order 7") }] },
  ]);
});
