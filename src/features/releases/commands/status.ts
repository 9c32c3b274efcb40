import { Command } from "commander";
import { DERIVATION_VERSION } from "../../../analysis/derive.ts";
import { withExamples } from "../../../analysis/error-examples.ts";
import { withStore } from "../../../app/cli/data.ts";
import type { Store } from "../../../app/store.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { RECOVERY_ACTION, recoveryWarnings } from "../../access/index.ts";
import { type DataOptions, hasStore, placeOf, withDataOptions } from "../../command-options.ts";
import { describeRecorder, homeOption, type RecorderStatus, recorderStatuses } from "../../connect/index.ts";
import { toolStatistics } from "../../statistics/index.ts";
import { type AgentStatus, agentStatus, knownAgents } from "../status.ts";
import { exposureWarnings } from "./exposure.ts";
import { describeAgent } from "./status-text.ts";
import type { ToolError } from "./tool-errors.ts";

interface Options extends DataOptions {
  home?: string;
}

interface Status {
  data: string;
  last_span_at: string | null;
  /** Traces whose turns are still to be derived again, after an upgrade or a change of rules. */
  outdated_traces: number;
  agents: (AgentStatus & { errors: ToolError[] })[];
  recorders: RecorderStatus[];
  warnings: string[];
}

async function statusOf(store: Store, agent: string): Promise<Status["agents"][number]> {
  const tools = await withExamples(store.turns, await toolStatistics(store.stats, { agent }), { agent });
  const errors = tools.flatMap(({ name, errors }) => errors.map((error) => ({ tool: name, ...error })));
  return { ...(await agentStatus(store, agent)), errors };
}

async function readStatus(options: Options): Promise<Omit<Status, "recorders">> {
  if (!hasStore(options))
    return { data: options.data, last_span_at: null, outdated_traces: 0, agents: [], warnings: [] };
  return withStore(options, async (store) => ({
    data: placeOf(options),
    last_span_at: (await store.traces.lastArrival())?.toISOString() ?? null,
    outdated_traces: await store.traces.countOutdated(DERIVATION_VERSION),
    agents: await Promise.all((await knownAgents(store)).map((agent) => statusOf(store, agent))),
    warnings: [
      ...recoveryWarnings(await store.audit.list({ action: RECOVERY_ACTION, limit: 10 })),
      ...(options.databaseUrl ? [] : exposureWarnings(options.data, options.home)),
    ],
  }));
}

const waiting = (data: string): string =>
  [
    `Waiting for the first span (data in ${data}).`,
    `  1. Start the service:  ${ownCommand("serve")}`,
    `  2. Record an agent:    ${ownCommand("connect openclaw")}`,
    "     or point any OTLP exporter at http://127.0.0.1:4318/v1/traces",
    "  3. Send the agent a message.",
  ].join("\n");

const rebuilding = (traces: number): string =>
  `Rebuilding ${traces} traces to go; until then some counts follow the earlier version or rules.\n` +
  `           The service does this in the background. Without one, run: ${ownCommand("rebuild")}`;

function describeStatus({ data, last_span_at, outdated_traces, agents, recorders, warnings }: Status): string {
  const sections = [
    last_span_at ? `Data       ${data}\nLast span  ${last_span_at}` : waiting(data),
    ...(outdated_traces > 0 ? [rebuilding(outdated_traces)] : []),
    ...agents.map(describeAgent),
    ...recorders.map(describeRecorder),
  ];
  if (last_span_at && agents.length === 0)
    sections.push("Spans have arrived, but none is an agent, model or tool span.");
  return [...sections, ...warnings.map((warning) => `Warning: ${oneLine(warning)}`)].join("\n\n");
}

export function statusCommand(): Command {
  return withDataOptions(new Command("status"))
    .description("show what has been recorded, for each agent")
    .addOption(homeOption())
    .action(async (options: Options) =>
      print(options, { ...(await readStatus(options)), recorders: recorderStatuses(options.home) }, describeStatus),
    );
}
