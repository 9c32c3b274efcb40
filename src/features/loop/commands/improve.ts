import { Command, Option } from "commander";
import type { Client } from "../../../api/client.ts";
import type { Cycle, CycleEstimate, CycleRequest } from "../../../api/cycles.ts";
import { FindingParams } from "../../../api/findings.ts";
import { contendersAmong } from "../../../api/tournament-text.ts";
import { localActor } from "../../../lib/terminal/local-actor.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { AgentName } from "../../../model/fields.ts";
import { type ApiOptions, withApiOptions } from "../../command-options.ts";
import type { Cli } from "../../feature.ts";
import { describeTaskReport } from "../../tasks/index.ts";
import { improveFinding } from "../cycles/on-finding.ts";
import { newHolder } from "../cycles/run.ts";
import { openCycle, planCycle } from "../cycles/start.ts";
import type { CycleStores } from "../cycles/stores.ts";
import { type PullRequest, pullRequest } from "../pull-request.ts";
import { describePullRequest } from "./cycle-text.ts";
import { followCycle } from "./follow-cycle.ts";

interface ImproveOptions extends ApiOptions {
  candidate?: string[];
  allCandidates?: boolean;
  cheaper?: boolean;
  finding?: string;
  mine: boolean;
  cancel?: boolean;
  dryRun?: boolean;
  pullRequest?: string;
  open?: boolean;
}

async function requestOf(api: Client, agent: string, options: ImproveOptions): Promise<CycleRequest> {
  const goal = options.cheaper ? "cheaper" : undefined;
  const ids = options.allCandidates
    ? contendersAmong((await api.call("GET /v1/agents/:agent/releases", { params: { agent } })).items).map(
        ({ id }) => id,
      )
    : options.candidate;
  if (ids?.length === 0) throw new Error("this agent has no open candidate that could be approved");
  return ids && ids.length > 1 ? { candidates: ids, goal } : { candidate: ids?.[0], goal };
}

async function prepare(api: Client, agent: string, query: CycleRequest, mine: boolean): Promise<CycleEstimate> {
  const params = { agent };
  if (mine) await api.call("POST /v1/agents/:agent/tasks/mine", { params, body: {} });
  return api.call("GET /v1/agents/:agent/cycle-estimate", { params, query });
}

const noWayToRun = (agent: string): string =>
  oneLine(
    `No worker has asked for this agent's rollouts yet. Start one, or cancel this cycle and have the service replay the agent: ${ownCommand(`improve-settings ${agent} --agent-model NAME --agent-model-url URL`)}`,
  );

async function startOnFinding(
  api: Client,
  agent: string,
  id: string,
  holder: string,
  store?: CycleStores,
): Promise<Cycle> {
  const params = FindingParams.parse({ id });
  const { tasks, cycle, note } = await (store
    ? improveFinding(store, agent, id, localActor(), { holder })
    : api.call("POST /v1/findings/:id/improve", { params, body: { agent } }));
  console.error(describeTaskReport(tasks));
  if (!cycle) throw new Error(oneLine(`no cycle began. ${note}`));
  return cycle;
}

async function improve(api: Client, agent: string, options: ImproveOptions, store?: CycleStores): Promise<Cycle> {
  const [params, { finding, json }, holder] = [{ agent }, options, newHolder()];
  const follow = ({ id }: Cycle): Promise<Cycle> => followCycle(api, id, { json, store, holder });
  const { items, worker_seen_at } = await api.call("GET /v1/agents/:agent/cycles", { params, query: { limit: 1 } });
  const open = items.find(({ ending }) => !ending);
  if (options.cancel) {
    if (!open) throw new Error("this agent has no open cycle");
    return follow(await api.call("POST /v1/cycles/:id/cancel", { params: open }));
  }
  if (finding !== undefined) {
    const cycle = await startOnFinding(api, agent, finding, holder, store);
    console.error(`Cycle ${cycle.id} started.`);
    return follow(cycle);
  }
  const request = await requestOf(api, agent, options);
  if (open && Object.values(request).some(Boolean))
    throw new Error(`cycle ${open.id} is still open; let it end, or stop it with --cancel`);
  const estimate = open ? undefined : await prepare(api, agent, request, options.mine);
  if (estimate) console.error(oneLine(estimate.summary));
  // Opened with its lease taken, so that it runs with this process's key for the models and not a service's.
  const start = async (): Promise<Cycle> =>
    store
      ? openCycle(store, agent, await planCycle(store, agent, request), localActor(), { holder })
      : api.call("POST /v1/agents/:agent/cycles", { params, body: request });
  const cycle = open ?? (await start());
  const { id } = cycle;
  console.error(open ? `Following the open cycle ${id}.` : `Cycle ${id} started.`);
  if (estimate?.by === "workers" && !worker_seen_at) console.error(noWayToRun(agent));
  return follow(cycle);
}

function pullRequestFor(
  { agent, ending }: Cycle,
  { pullRequest: repo, open }: ImproveOptions,
): Promise<PullRequest> | null {
  const { candidate, report = null } = ending?.result ?? {};
  return repo && candidate && report?.verdict === "pass" ? pullRequest({ repo, agent, candidate, report, open }) : null;
}

export function improveCommand(cli: Cli<CycleStores>): Command {
  return withApiOptions(new Command("improve"))
    .description("run one cycle: find a better prompt, measure it, and leave it for a person to approve")
    .addHelpText("after", "\nWith --url the service runs the cycle, and the key needs the scopes read and manage.")
    .argument("<agent>")
    .option(
      "--candidate <release>",
      "measure this release instead of searching; repeat it for a tournament",
      (id: string, earlier: string[] = []) => [...earlier, id],
    )
    .addOption(new Option("--all-candidates", "a tournament of all open candidates").conflicts("candidate"))
    .option("--cheaper", "pass a candidate that is no worse, within the operator's margin, and costs less")
    .addOption(
      new Option("--finding <id>", "make tasks of this finding's turns, and search on those").conflicts([
        "candidate",
        "allCandidates",
        "cheaper",
        "mine",
        "dryRun",
        "cancel",
      ]),
    )
    .option("--no-mine", "do not first add tasks from recorded turns")
    .option("--dry-run", "mine, and say about how many calls the cycle would make")
    .option("--cancel", "stop the agent's open cycle")
    .option("--pull-request <owner/name>", "show the pull request that a passing candidate would make")
    .option("--open", "with --pull-request: really open it, through gh")
    .action(async (typed: string, options: ImproveOptions) => {
      const agent = AgentName.parse(typed);
      if (options.dryRun) {
        const estimate = await cli.api(options, async (api) =>
          prepare(api, agent, await requestOf(api, agent, options), options.mine),
        );
        return print(options, estimate, ({ summary }) => oneLine(summary));
      }
      const cycle = await cli.api(options, (api) => {
        const run = (store?: CycleStores): Promise<Cycle> => improve(api, agent, options, store);
        return options.url ? run() : cli.store(options, run);
      });
      const pull_request = await pullRequestFor(cycle, options);
      if (options.json || pull_request)
        print(options, { ...cycle, pull_request }, () => (pull_request ? describePullRequest(pull_request) : ""));
      if (!cycle.ending || ["failed", "not_scored"].includes(cycle.ending.status)) process.exitCode = 1;
    });
}
