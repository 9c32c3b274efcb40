import { expect, onTestFinished, test } from "vitest";
import { unpackStore } from "../../storage/kept-stores.ts";
import { spanwheel } from "../../support/cli.ts";
import { locationOf } from "../../support/location.ts";
import { signIn } from "../../support/operator.ts";
import { removeFolder, startTestService, temporaryFolder } from "../../support/service.ts";

const total = ({ ok, failed, unknown }) => ok + failed + unknown;

// Moving a store to PostgreSQL derives it on the way.
test.skipIf(locationOf("upgrade").databaseUrl)(
  "a store of 0.1.0 is served while its turns are derived again",
  async () => {
    const data = temporaryFolder();
    onTestFinished(() => removeFolder(data));
    const { name, password } = unpackStore("0.1.0", data);
    const { stdout } = await spanwheel(["status", "--data", data]);
    const outdated_traces = Number(/Rebuilding (\d+) traces to go/.exec(stdout)?.[1]);
    expect(outdated_traces).toBeGreaterThan(0);

    const idle = await startTestService({ data, background: false });
    const early = await signIn(idle.url, name, password);
    expect(await early.get("/v1/rebuild")).toMatchObject({ outdated_traces });
    const before = (await early.get("/v1/trajectories?limit=1000")).items.map(({ id }) => id);
    expect(before.length).toBeGreaterThan(0);
    await idle.close();

    const service = await startTestService({ data });
    onTestFinished(service.close);
    const op = await signIn(service.url, name, password);
    await expect.poll(() => op.get("/v1/rebuild")).toEqual({ outdated_traces: 0, remaining_traces: 0 });
    expect((await op.get("/v1/trajectories?limit=1000")).items.map(({ id }) => id)).toEqual(before);
    for (const rollouts of [false, true]) {
      const turns = await op.trajectories(`rollouts=${rollouts}`);
      const calls = turns.flatMap(({ tool_calls }) => tool_calls);
      const failed = calls.filter(({ outcome }) => outcome === "failed").length;
      const overview = await op.get(`/v1/stats/overview?rollouts=${rollouts}`);
      const errors = (await op.get(`/v1/stats/tools?rollouts=${rollouts}`)).items.flatMap((tool) => tool.errors);
      expect([total(overview.turns), total(overview.tool_calls), overview.tool_calls.failed]).toEqual([
        turns.length,
        calls.length,
        failed,
      ]);
      expect(errors.reduce((sum, { count }) => sum + count, 0)).toBe(failed);
    }
  },
);
