import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { serveProcess, spanwheel, spanwheelJson } from "../../support/cli.ts";
import { locationOf } from "../../support/location.ts";
import { PASSWORD } from "../../support/operator.ts";
import { removeFolder, temporaryFolder } from "../../support/service.ts";

const folder = temporaryFolder();
const data = ["--data", join(folder, "data")];
const lead = ["--operator", "lead", "--password-stdin"];
const typed = { input: `${PASSWORD}\n` };
let service: Awaited<ReturnType<typeof serveProcess>>;
beforeAll(async () => {
  service = await serveProcess(data[1]);
});
afterAll(() => service.stop().then(() => removeFolder(folder)));

test("a release goes from a file through sign-in and approval to rollback", async () => {
  expect(service.started.setup_url).toMatch(/\/setup#swl_/);
  const file = join(folder, "prompt.txt");
  writeFileSync(file, "\ufeffCheck exit codes.\r\nSay so.\r\n");
  const { id, digest, prompt } = await spanwheelJson(["release", "propose", "main", "--prompt-file", file, ...data]);
  expect(prompt.text).toBe("Check exit codes.\nSay so.");

  await spanwheelJson(["operator", "create", "Lead", "--password-stdin", ...data], typed);
  const approve = [
    "release",
    "approve",
    id,
    "--digest",
    digest,
    "--acknowledge",
    "unevaluated",
    "--reason",
    "urgent",
    ...lead,
    ...data,
  ];
  expect(await spanwheel(approve, { input: "wrong" })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("password is wrong"),
  });
  expect((await spanwheelJson(approve, typed)).status).toBe("active");

  const { stdout } = await spanwheel(["status", ...data]);
  expect(stdout).toMatch(/Active +rel_\w+ prompt \(append\); approved by lead despite unevaluated: urgent/);

  const rollback = ["release", "rollback", "main", "--url", service.url, ...lead];
  expect((await spanwheel([...rollback, "--dry-run"], typed)).stdout).toBe(
    `Would roll back from ${id} to no release.\n`,
  );
  expect(await spanwheelJson(rollback, typed)).toMatchObject({ from: id, to: null, generation: 2 });
  expect(
    (await spanwheelJson(["audit", "--agent", "main", ...data])).items
      .filter(({ agent }) => agent)
      .map(({ action }) => action),
  ).toEqual(["release.rollback", "release.approve", "release.propose"]);
});

test("the commands show all that a release ends and retires, and refuse a lesson that was dismissed", async () => {
  const run = (...words: string[]) => spanwheelJson([...words, ...data]);
  const decide = (...words: string[]) => spanwheel(["release", ...words, ...lead, ...data], typed);
  const approve = ({ id, digest }) =>
    decide("approve", id, "--digest", digest, "--acknowledge", "unevaluated", "--reason", "urgent");
  const old = await run("lesson", "add", "shop", "Parcels leave\u200b on Mondays.");
  await approve(await run("lesson", "release", "shop"));
  const added = await run("lesson", "add", "shop", "Refunds take a week.");
  const change = await run("lesson", "release", "shop", "--add", added.id, "--retire", old.id);

  await run("lesson", "dismiss", added.id);
  expect(await approve(change)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${added.id} was dismissed`),
  });
  await run("lesson", "restore", added.id);
  const parcels = `${old.id}\n  │ Parcels leave⟨U+200B⟩ on Mondays.`;
  expect((await approve(change)).stdout).toContain(`Retires ${parcels}`);
  expect((await decide("rollback", "shop", "--dry-run")).stdout).toContain(`Adds ${parcels}`);

  const earlier = await run("release", "propose", "shop", "--model", "small", "--provider", "local");
  await approve(await run("release", "propose", "shop", "--prompt", "Be brief."));
  const { stdout } = await spanwheel(["release", "show", earlier.id, ...data]);
  expect(stdout).toMatch(/Warning +the active release has changed since.*Ends the prompt:\n {2}│ Be brief\./s);
});

test("with --url and a key, the commands work on a running service, as far as the key may", async () => {
  const makeKey = async (...flags: string[]) => (await spanwheelJson(["key", "create", ...flags, ...data])).key;
  const [bound, reader] = [await makeKey("--scope", "read,manage", "--agent", "far"), await makeKey("--scope", "read")];
  const unused = join(folder, "unused");
  const remote = (key: string, ...words: string[]) => [...words, "--url", service.url, "--key", key, "--data", unused];
  const propose = ["release", "propose", "far", "--prompt", "Be kind."];

  expect(await spanwheel(remote(reader, ...propose))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/manage/),
  });
  const { id, created_by } = await spanwheelJson(remote(bound, ...propose));
  expect(created_by).toMatch(/^key:/);
  await spanwheelJson(["release", "propose", "near", "--prompt", "Be brief.", ...data]);
  expect((await spanwheelJson(remote(bound, "release", "list"))).items).toMatchObject([{ id }]);
  expect((await spanwheel(remote(reader, "release", "show", id))).stdout).toContain("Be kind.");

  const status = (key: string) => spanwheelJson(remote(key, "status"), { env: { HOME: folder } });
  expect(await status(bound)).toMatchObject({ data: service.url, agents: [{ candidates: [{ id }] }], warnings: [] });
  expect((await status(reader)).agents.map(({ agent }) => agent)).toEqual(expect.arrayContaining(["far", "near"]));
  expect(existsSync(unused)).toBe(false);
});

test.skipIf(locationOf(data[1]).databaseUrl)("status warns of an OpenClaw that can write the data folder", async () => {
  mkdirSync(join(folder, ".openclaw"));
  writeFileSync(join(folder, ".openclaw/openclaw.json"), "{}");
  const { stdout } = await spanwheel(["status", ...data], { env: { HOME: folder } });
  expect(stdout).toMatch(/Warning: The OpenClaw in .* can write the data folder/);
  const named = ["status", "--home", join(folder, ".openclaw"), ...data];
  expect((await spanwheelJson(named, { env: { HOME: join(folder, "elsewhere") } })).warnings).toHaveLength(1);
});
