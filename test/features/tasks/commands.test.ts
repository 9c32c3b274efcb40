import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { spanwheel, spanwheelJson } from "../../support/cli.ts";
import { makeKey } from "../../support/operator.ts";
import { startTestService, type TestService } from "../../support/service.ts";

let service: TestService;
beforeAll(async () => {
  service = await startTestService({ background: false });
});
afterAll(() => service.close());

const remotely = async (...scopes) => ["--url", service.url, "--key", (await makeKey(service.store, { scopes })).key];

test("with a key, tasks are imported, listed past one page, and removed all or none", async () => {
  const [file, remote] = [join(service.data, "tasks.csv"), await remotely("read", "manage")];
  writeFileSync(file, `id,input\n${Array.from({ length: 1200 }, (_, n) => `t${n},Task ${n}`).join("\n")}`);
  expect(await spanwheelJson(["task", "import", "a/b", file, ...remote])).toMatchObject({ added: 1200 });

  const refused = await spanwheel(["task", "remove", "a/b", "t1", "none", ...remote]);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("a/b has no task none") });
  await spanwheelJson(["task", "remove", "a/b", "t2", "t3", ...remote]);
  const { items, next_cursor } = await spanwheelJson(["task", "list", "a/b", ...remote]);
  const ids = new Set(items.map(({ id }) => id));
  expect([items.length, ids.size, ids.has("t1"), ids.has("t2"), next_cursor]).toEqual([1198, 1198, true, false, null]);
  const audited = await service.store.audit.list({ action: "task.remove", limit: 5 });
  expect(audited).toMatchObject(["t3", "t2"].map((subject) => ({ subject, actor: expect.stringMatching(/^key:/) })));
});

test("a key that may only read removes nothing", async () => {
  const { code, stderr } = await spanwheel(["task", "remove", "a/b", "t1", ...(await remotely("read"))]);
  expect([code, stderr]).toEqual([1, expect.stringContaining('lacks the scope "manage"')]);
});

test("mining for a name that has no turn says so", async () => {
  const { code, stderr } = await spanwheel(["task", "mine", "typo", "--data", service.data]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("no turn of typo has been recorded")]);
});
