// A scheduled agent that checks a repository. It records no content, so its pages show what "not captured" looks like.
import type { Stage } from "./stage.ts";

export const BUILD_AGENT = "build-watch";

export async function checkBuild(stage: Stage): Promise<void> {
  const exec = (command: string, milliseconds: number, exitCode: number): Promise<void> =>
    stage.tool({ name: "exec", command }, milliseconds, { exitCode });
  await stage.turn({ kind: "cron", input: "Check the main branch." }, async () => {
    await stage.think();
    // grep exits 1 when it finds nothing: a failure that a rule for accepted exit codes would clear.
    await exec("grep -r FIXME src", 60, stage.dice.chance(0.35) ? 1 : 0);
    const isBroken = stage.dice.chance(0.1);
    await exec("npm test", 2400, isBroken ? 2 : 0);
    return stage.think(isBroken ? "The tests fail on main." : "Main is green.");
  });
}
