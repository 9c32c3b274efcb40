import { modelObstacle } from "../../../model/dsh/endpoints.ts";
import type { Agent } from "../../../model/dsh/host.ts";
import { changeTurns } from "../../../model/dsh/turn-changes.ts";
import { PLUGIN_IDS } from "../../../model/plugin-ids.ts";
import { ROLLOUT_SESSION } from "../../../model/rollout.ts";
import type { Runner } from "../../rollouts/runner.ts";
import { type Settings, unfitCompany } from "../../rollouts/settings.ts";
import type { RolloutHost } from "./host.ts";
import { TaskRun } from "./task-run.ts";

export function isOn(host: RolloutHost, id: string): boolean {
  const entry = [...host.get("loader").entries()].find(({ options, disabled }) => options.id === id && !disabled);
  // Only the recorder has a switch among its own settings.
  return entry !== undefined && !(id === PLUGIN_IDS.recorder && entry.options.config?.enabled === false);
}

/** None of its listeners touches a session that is not a rollout's. */
export function runnerOn(host: RolloutHost, settings: Settings): Runner {
  /** By the id of each session that works for a run. */
  const runs = new Map<string, TaskRun>();
  /** Outlasts the run, so that a sub-agent which does too is still known. */
  const runOf = new WeakMap<Agent, TaskRun>();
  /** A rollout's session that this process does not know is one that was opened again after a crash. */
  const isOver = (agent: Agent): boolean => runOf.get(agent)?.isOver ?? agent.session.id.startsWith(ROLLOUT_SESSION);

  host.on("agent/created", ({ agent }) => {
    const { id, header } = agent.session;
    const run = runs.get(header.origin === "subagent" ? (header.parentSession ?? id) : id);
    if (!run) return;
    runs.set(id, run);
    runOf.set(agent, run);
    run.sessions.push(agent.session);
  });
  host.on("session/event", ({ id }, event) => void (runs.get(id)?.sessionId === id && runs.get(id)?.on(event)));
  // Only the task's own turn gets the arm, as only a user's turn gets a release.
  changeTurns(host, async (agent) => {
    const run = runOf.get(agent);
    return run?.sessionId === agent.session.id ? run.change : {};
  });
  host.on("agent/pre-step", async ({ agent }, next) => (isOver(agent) ? { kind: "reject" } : next()), {
    prepend: true,
  });
  // Under `dsh web`, these two would wait for a person until the time is up.
  host.on("approval/request", async ({ agent }, next) => (runOf.has(agent) ? "unavailable" : next()), {
    prepend: true,
  });
  host.tools.guard(({ name, agent }) => {
    if (agent && isOver(agent)) return "this rollout is over";
    return agent && runOf.has(agent) && name === "ask_user_question" ? "nobody is there to answer" : undefined;
  });

  return {
    // dsh's own logger only fills a buffer.
    logger: { info: console.warn, warn: console.warn },
    unfit: () => unfitCompany((id) => isOn(host, id)),
    obstacleTo: async ({ model }) =>
      unfitCompany((id) => isOn(host, id)) ?? (model ? modelObstacle(host, model) : undefined),
    start(attempt) {
      const run = new TaskRun(host, attempt);
      runs.set(run.sessionId, run);
      function forget(): void {
        for (const [id, other] of runs) if (other === run) runs.delete(id);
      }
      return { result: run.run(settings), cleanUp: () => run.cleanUp().finally(forget) };
    },
  };
}
