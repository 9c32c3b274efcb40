// test/e2e/dsh-apply.test.ts and its neighbours run what is written here in the real host.
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { testFolder } from "../../agent/plugins/recorder/support/host.ts";
import { spanwheelJson } from "../../support/cli.ts";

const ID = "spanwheel-recorder";
const INSERT = { insert: [{ id: ID, name: `../../extensions/${ID}/index.js` }] };
const OWNERS = `# My setup
-   id: tools   # oddly spaced
    config:
        mode: !!js process.env.MODE ?? 'native'
        list:
        - 0x10

- { id: llm-deepseek, disabled: true } # not this one
# The end
`;

/** A user's folder with a dsh home, and commands that run as that user. */
function user(patch: string) {
  const folder = testFolder();
  const home = join(folder, ".dsh");
  const file = join(home, "cordis.patch.yml");
  mkdirSync(join(home, "profiles"), { recursive: true });
  writeFileSync(file, patch, { mode: 0o644 });
  const env = { HOME: folder, DSH_HOME: "", SPANWHEEL_DATA: join(folder, "data") };
  const text = () => readFileSync(file, "utf8");
  const run = (...args: string[]) => spanwheelJson(args, { env });
  return { home, file, text, run, rows: () => parse(text(), { logLevel: "error" }) };
}

test("connect adds to the owner's file and can be repeated; disconnect gives it back as it was", async () => {
  const me = user(OWNERS);
  const connect = (...flags: string[]) =>
    me.run("connect", "dsh", "--url", "http://127.0.0.1:1", "--key", "swk_a", ...flags);
  await connect("--apply", "--content");
  expect([me.text().slice(0, OWNERS.length), statSync(me.file).mode & 0o777]).toEqual([OWNERS, 0o640]);
  const config = { endpoint: "http://127.0.0.1:1", key: "swk_a", agent: "dsh" };
  expect(me.rows().slice(2)).toEqual([
    INSERT,
    { id: ID, config: { ...config, environment: "production", content: true } },
    { insert: [expect.objectContaining({ id: "spanwheel-apply" })] },
    { id: "spanwheel-apply", config },
  ]);
  expect(readFileSync(join(me.home, "extensions/spanwheel-apply/index.js"), "utf8")).not.toMatch(/opentelemetry/);

  const [again, { recorders }] = await Promise.all([connect(), me.run("status")]);
  expect([again.changes, recorders]).toMatchObject([[], [{ host: "dsh", home: me.home, enabled: true }]]);

  await me.run("disconnect");
  expect([me.text(), existsSync(join(me.home, "extensions", ID))]).toEqual([OWNERS, false]);
});

test("a row that the owner wrote keeps its comments and other settings, and follows the insert", async () => {
  const me = user(
    `  - id: ${ID}\r\n    disabled: true\r\n    config:\r\n      agent: old # ours\r\n      spoolMaxMb: 9\r\n  - id: b\r\n`,
  );
  await me.run("connect", "dsh", "--offline", "--agent", "0b1");
  expect(me.rows()).toMatchObject([INSERT, { disabled: false, config: { agent: "0b1", spoolMaxMb: 9 } }, { id: "b" }]);
  expect(me.text()).toContain('      agent: "0b1" # ours\r\n');
});

test.for([
  ["# A note\n[]\n", "# A note\n[]\n"],
  ['[{"id": "a"}]', '- { "id": "a" }\n'],
])("a file of %j is a list after connect and after disconnect", async ([before, after]) => {
  const me = user(before);
  await me.run("connect", "dsh", "--offline");
  expect(me.rows().slice(-2)).toMatchObject([INSERT, { id: ID }]);
  await me.run("disconnect", "dsh");
  expect(me.text()).toBe(after);
});

test.for([
  ["a: b\n", "does not hold a list"],
  [`- id: ${ID}\n  config:\n    key: !!js process.env.KEY\n`, "an expression"],
])("%j is refused and left alone", async ([patch, reason]) => {
  const me = user(patch);
  await expect(me.run("connect", "dsh", "--offline")).rejects.toThrow(reason);
  expect([me.text(), existsSync(join(me.home, "extensions"))]).toEqual([patch, false]);
});
