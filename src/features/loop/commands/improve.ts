import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { withExistingStore } from "../../../app/cli/data.ts";
import type { Store } from "../../../app/store.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { ProgressBar } from "../../../lib/terminal/progress.ts";
import { stopSignal } from "../../../lib/terminal/stop-signal.ts";
import { AgentName } from "../../../model/fields.ts";
import { type DataOptions, withDataOptions } from "../../command-options.ts";
import { mineTasks } from "../../tasks/index.ts";
import type { Cycle } from "../cycles/cycle.ts";
import { describeHoldout } from "../cycles/improve.ts";
import { newLock, runCycle } from "../cycles/run.ts";
import { cancelCycle, openCycle, planCycle, requireCycle } from "../cycles/start.ts";
import { type PullRequest, pullRequest } from "../pull-request.ts";
import { describeCycle, describePullRequest } from "./cycle-text.ts";

interface ImproveOptions extends DataOptions {
  candidate?: string;
  mine: boolean;
  cancel?: boolean;
  pullRequest?: string;
  open?: boolean;
}

const POLL_MS = 300;
const STAGE_TITLES = { plan: "Planning", search: "Searching", holdout: "Holdout", gates: "Gates" };

/** Shows a cycle's progress until it ends, and runs it here whenever nobody else does. */
async function follow(store: Store, { id }: Cycle, holder: string, signal: AbortSignal): Promise<Cycle> {
  let running: Promise<unknown> | undefined;
  let isPlanShown = false;
  let bar: ProgressBar | undefined;
  try {
    for (;;) {
      const cycle = await requireCycle(store, id);
      if (cycle.ending || signal.aborted) return cycle;
      // A store outage only delays the cycle; anything else ends it, and shows in its note.
      running ??= runCycle(store, cycle, { signal, holder })
        .catch(() => {})
        .finally(() => {
          running = undefined;
        });
      if (cycle.progress) {
        // A holdout that can show nothing ends the cycle, whose note says so.
        if (!isPlanShown && cycle.progress.holdout.detectable_gain !== null)
          console.error(describeHoldout(cycle.progress.holdout));
        isPlanShown = true;
        bar = new ProgressBar(STAGE_TITLES[cycle.progress.stage]);
        bar.update(cycle.progress.done, cycle.progress.total);
      }
      await sleep(POLL_MS);
    }
  } finally {
    bar?.clear();
    await running;
  }
}

async function improve(store: Store, agent: string, options: ImproveOptions): Promise<Cycle> {
  const [last] = await store.cycles.list(agent, 1);
  const open = last?.ending === null ? last : undefined;
  if (options.cancel) {
    if (!open) throw new Error("this agent has no open cycle");
    return cancelCycle(store, open, localActor());
  }
  if (open && options.candidate)
    throw new Error(`cycle ${open.id} is still open; let it end, or stop it with --cancel`);
  if (!open && options.mine) await mineTasks(store, agent);
  const lock = newLock();
  const cycle =
    open ?? (await openCycle(store, agent, await planCycle(store, agent, options.candidate), localActor(), { lock }));
  console.error(open ? `Following the open cycle ${cycle.id}.` : `Cycle ${cycle.id} started.`);
  if (!(await store.rollouts.lastWorkerAt(agent))) {
    console.error(
      `No worker has asked for this agent's rollouts yet. Start one on a training install: ${ownCommand("connect openclaw --rollout")}`,
    );
  }
  return follow(store, cycle, lock.holder, stopSignal());
}

function pullRequestFor(
  { agent, ending }: Cycle,
  { pullRequest: repo, open }: ImproveOptions,
): Promise<PullRequest> | null {
  const { candidate, report = null } = ending?.result ?? {};
  return repo && candidate && report?.verdict === "pass" ? pullRequest({ repo, agent, candidate, report, open }) : null;
}

export function improveCommand(): Command {
  return withDataOptions(new Command("improve"))
    .description("run one cycle: find a better prompt, measure it, and leave it for a person to approve")
    .argument("<agent>")
    .option("--candidate <release>", "measure this release instead of searching")
    .option("--no-mine", "do not first add tasks from recorded turns")
    .option("--cancel", "stop the agent's open cycle")
    .option("--pull-request <owner/name>", "show the pull request that a passing candidate would make")
    .option("--open", "with --pull-request: really open it, through gh")
    .action(async (agent: string, options: ImproveOptions) => {
      const cycle = await withExistingStore(options, (store) => improve(store, AgentName.parse(agent), options));
      if (!options.json) console.log(describeCycle(cycle));
      const pull_request = await pullRequestFor(cycle, options);
      if (options.json || pull_request)
        print(options, { ...cycle, pull_request }, () => (pull_request ? describePullRequest(pull_request) : ""));
      if (!cycle.ending || ["failed", "not_scored"].includes(cycle.ending.status)) process.exitCode = 1;
    });
}
