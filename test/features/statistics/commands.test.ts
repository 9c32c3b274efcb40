// The commands that read findings, cost, breakdowns, conversations and prompts.
import { afterAll, beforeAll, expect, test } from "vitest";
import { spanwheel } from "../../support/cli.ts";
import { startTestService, type TestService } from "../../support/service.ts";
import { DECLINED, spansOf, turn } from "../../support/turns.ts";

const ESCAPE = "\u001b[2J";
const pay = ["pay", { card: 1 }, DECLINED];
const looping = turn({
  user: `ann${ESCAPE}`,
  talk: "t1",
  asked: `Pay${ESCAPE}`,
  prompt: "Be brief.",
  calls: [pay, pay],
  top: { tenant: "a=b" },
});

let service: TestService;

beforeAll(async () => {
  service = await startTestService();
  await service.send(
    spansOf([looping, turn({ user: "bob", talk: "t2", start: 5000, prompt: "Be kind.", model: "homemade" })]),
  );
});
afterAll(() => service.close());

const run = (...args: string[]) => spanwheel([...args, "--data", service.data]);

async function shown(...args: string[]) {
  const { code, stdout, stderr } = await run(...args);
  expect([code, stderr, stdout.includes("\u001b")]).toEqual([0, "", false]);
  return stdout;
}

test("findings lead to a conversation, which reads as a chat", async () => {
  expect(await shown("findings")).toMatch(
    /^ID .*\nrepeated_call +shop +1 +1 +\$0\.0035 .*\ntool_error:\w+ .*pay: card … was declined\n$/,
  );
  expect(await shown("findings", "show", "repeated_call")).toContain(`trajectories show ${looping.id}`);
  expect(await shown("conversations", "list", "--finding", "any")).toMatch(/^ID .*\nt1 +shop +ann␛.*\n$/);
  expect(await shown("conversations", "show", "t1")).toMatch(
    /│ Pay␛.*\n(?: {2}pay {2}failed .*\n){2}agent\n.*Hello to you\nfinding: The same/,
  );
});

test("groups are listed, compared and saved as CSV", async () => {
  expect(await shown("users")).toMatch(/\nann␛.* \$0\.01\d .*\nbob .* no price /);
  expect(await shown("breakdown", "model", "--attr", "tenant=a=b", "--csv")).toMatch(
    /^\ufeffkey,turns,.*\ngpt-4o,1,.*\n$/,
  );
  expect(await shown("compare", "attr.tenant", "", "a=b")).toMatch(
    /failed tool calls +- +100\.0% \(20\.7% to 100\.0%\) +- +unclear/,
  );
  expect((await run("breakdown", "colour")).stderr).toContain("attr.KEY or one of agent");
});

test("a prompt is shown against the one before", async () => {
  const [hash] = /v1:\w+/.exec(await shown("prompts", "list", "--limit", "1"));
  expect(await shown("prompts", "show", hash)).toMatch(/│ -Be brief\.\n.*│ \+Be kind\./);
});

test("a price is set, reaches past turns, and is removed", async () => {
  expect(await shown("overview")).toMatch(/in all .* \$0\.01\d \+ 1 unpriced/);
  expect(await shown("price", "set", "home*", "--input", "$1000", "--output", "0")).toMatch(/home\* +- +- +1000 +0/);
  await service.settled();
  expect(await shown("overview")).toMatch(/in all .* \$1\.01 +\d/);
  expect((await run("price", "remove", "homemade")).stderr).toContain("there is no price");
  expect(await shown("price", "remove", "home*")).toContain("No prices of your own");
});
