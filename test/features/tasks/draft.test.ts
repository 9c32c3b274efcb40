import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestService, type TestService } from "../../support/service.ts";
import { configure, record, scriptedEndpoint, turn } from "../feedback/turns.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService();
  const values = {
    "gen_ai.tool.definitions": JSON.stringify([{ type: "function", name: "refund", description: "Pays back" }]),
  };
  await record(service, turn("a", { input: "private words", tool: { ok: true }, values }));
});
afterAll(() => service.close());

const draft = async (agent: string, count?: number) =>
  (await service.post(`/v1/agents/${agent}/tasks/draft`, { count })).json();

test("drafts come from the recorded tools, and only valid ones are kept", async () => {
  using model = await scriptedEndpoint(({ tools }) => {
    const good = tools.map(({ name }) => ({ input: `Use ${name}`, tools: [name] }));
    const tasks = [
      { input: "Fly", tools: ["wings"] },
      { input: "" },
      ...good,
      good[0],
      { input: "More", tools: ["refund"] },
    ];
    return `Here:\n\`\`\`json\n${JSON.stringify({ tasks })}\n\`\`\``;
  });
  await configure(service, "a", { model: model.endpoint });
  const { added, left_out } = await draft("a", 2);
  expect([added, left_out.map(({ reason }) => reason)]).toEqual([
    2,
    ["unknown_tool", "malformed", "repeated", "over_limit"],
  ]);
  expect((await service.store.tasks.list("a")).find(({ input }) => input === "Use refund")).toMatchObject({
    expect: { tools_called: ["refund"], tools_succeed: true },
    origin: { type: "drafted", model: "scripted" },
  });
  await draft("a");
  const [first, second] = model.requests.map((request) => JSON.stringify(request));
  expect(first).toContain("Pays back");
  expect(first).not.toContain("private words");
  expect(second).toContain("Use refund");
});

test("what stands in the way is named", async () => {
  const answers = ["I would rather not.", 401];
  using model = await scriptedEndpoint(() => answers.shift());
  expect((await draft("new")).message).toMatch(/needs a model/);
  for (const agent of ["new", "a"]) await configure(service, agent, { model: model.endpoint });
  expect((await draft("new")).message).toMatch(/no recent turn of new shows a tool/);
  expect((await draft("a")).message).toMatch(/gave no list of tasks: I would rather not/);
  expect((await draft("a")).message).toMatch(/did not answer: 401/);
});
