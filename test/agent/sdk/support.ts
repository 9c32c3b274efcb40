import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { type SpanwheelOptions, startSpanwheel } from "../../../src/agent/sdk/index.ts";
import { startTestService, type TestService } from "../../support/service.ts";

/** One real service for a file. `start` gives an SDK that sends to it under an agent name of its own. */
export function serviceForTests() {
  const harness = {
    service: undefined as unknown as TestService,
    async turnsOf(agent: string) {
      await harness.service.settled();
      return harness.service.trajectories(`agent=${agent}`);
    },
    start(options: SpanwheelOptions = {}) {
      const [agent, warnings] = [randomUUID(), [] as string[]];
      const onWarning = (message: string) => warnings.push(message);
      // Lists are in order to the millisecond.
      let time = Date.now();
      const clock = () => ++time;
      const spanwheel = startSpanwheel({ endpoint: harness.service.url, agent, onWarning, clock, ...options });
      onTestFinished(async () => void (await spanwheel.shutdown()));
      return { ...spanwheel, agent, warnings, turns: () => spanwheel.flush().then(() => harness.turnsOf(agent)) };
    },
    /** Runs Node in the repository, where `spanwheel/sdk` resolves to the sources. */
    node: (args: string[], env = {}) =>
      new Promise<{ code: number | string; stdout: string; stderr: string }>((resolve) => {
        const options = {
          cwd: join(import.meta.dirname, "../../.."),
          env: { SPANWHEEL_ENDPOINT: harness.service.url, XDG_STATE_HOME: process.env.XDG_STATE_HOME, ...env },
        };
        execFile(process.execPath, ["--conditions=spanwheel-source", ...args], options, (error, stdout, stderr) =>
          resolve({ code: error?.signal ?? Number(error?.code ?? 0), stdout, stderr }),
        );
      }),
    script: (code: string, env = {}) =>
      harness.node(["--input-type=module", "-e", `import { startSpanwheel } from "spanwheel/sdk";\n${code}`], env),
  };
  beforeAll(async () => {
    harness.service = await startTestService();
  });
  afterAll(() => harness.service.close());
  return harness;
}

export const throwing = (error: unknown) => () => {
  throw error;
};
