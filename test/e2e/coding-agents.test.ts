import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFailed, onTestFinished, test, vi } from "vitest";
import { spanwheelJson } from "../support/cli.ts";
import { onlyHome } from "../support/only-home.ts";
import { clientOf, removeFolder, startTestService, type TestService, temporaryFolder } from "../support/service.ts";
import { expectTurns, SCENARIOS } from "./coding-agents/expectations.ts";
import { PROGRAMS, type Program } from "./coding-agents/programs.ts";
import { ASKED, OUTPUT, promptFor, scriptFor } from "./coding-agents/scenarios.ts";
import { createUser } from "./coding-agents/user.ts";
import { startModelServer } from "./support/model-server.ts";

/** The service takes nothing without a key, so a turn that arrives shows that the key was passed. */
async function connected(program: Program, content: string) {
  const [home, script] = [temporaryFolder(), scriptFor(program)];
  const service = await startTestService({ requireKeys: true });
  let answered = 0;
  const model = await startModelServer(async (request) => {
    const reply = await script(request);
    if (!("status" in reply)) answered++;
    return reply;
  });
  onTestFinished(async () => {
    await Promise.all([service.close(), model.close()]);
    removeFolder(home);
  });
  const user = createUser(program, home, model.url);
  const command = (...args: string[]) => spanwheelJson([...args, "--data", service.data], { env: onlyHome(home) });
  user.follow((await command("connect", program.id, content, "--url", service.url)).notes);
  const reader = clientOf(service.url, (await command("key", "create", "--scope", "read")).key);

  /** Runs one turn, and waits until `check` passes. */
  async function play(scenario: string, check: (turns, answered: number) => void) {
    const passed = () =>
      vi.waitFor(async () => check(await reader.trajectories(), answered), { timeout: 30_000, interval: 500 });
    // `codex exec` sends nothing of a turn that ends in an error.
    const asEditor = scenario === "denied" || (scenario === "bad-request" && program.id === "codex");
    const printed = await user.run(promptFor(scenario), asEditor, passed);
    onTestFailed(() => console.error(printed));
    await service.settled();
    await passed();
  }
  return { service, play };
}

/** The files, and every span in their compressed blocks, whether or not it is part of a turn. */
async function everythingIn({ data, store }: TestService): Promise<string> {
  const all = await store.traces.stale("outdated", { generation: 2 ** 30, limit: 10_000, except: [], urgency: "all" });
  const spans = [...(await store.traces.read(all.map(({ traceId }) => traceId))).values()]
    .flat()
    .flatMap((one) => one.spans);
  expect(spans.length).toBeGreaterThan(3);
  const files = readdirSync(data, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return [
    ...files.map(({ parentPath, name }) => readFileSync(join(parentPath, name))),
    ...spans.flatMap(({ bytes, resource }) => [bytes, resource.bytes]),
  ]
    .map((bytes) => Buffer.from(bytes).toString("latin1"))
    .join();
}

describe.each(PROGRAMS)("$id", (program) => {
  test.each(SCENARIOS)("%s", async (scenario) => {
    const { play } = await connected(program, "--content");
    await play(scenario, (turns, answered) => {
      expectTurns(program.id, scenario, turns, answered);
      expect(turns[0].agent).toBe(program.id);
    });
  });

  test("with content off, the store holds no word of the prompt, the command's output or the answer", async () => {
    const { service, play } = await connected(program, "--no-content");
    // Gemini CLI then says nothing of how a command ended.
    const outcomes = program.id === "gemini-cli" ? ["unknown", "unknown"] : ["ok", "failed"];
    await play("plain", (turns, answered) =>
      expect(turns).toMatchObject([
        {
          input: null,
          output: null,
          complete: true,
          usage: { input_tokens: 100 * answered },
          tool_calls: outcomes.map((outcome) => ({ outcome, arguments: null, result: null })),
        },
      ]),
    );
    const stored = await everythingIn(service);
    expect(stored).toContain(program.id);
    expect(stored).not.toMatch(new RegExp([ASKED, OUTPUT, "numbat", "printf"].join("|")));
  });
});
