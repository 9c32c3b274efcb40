import { Command } from "commander";
import { type AgentStatus, agentStatus, knownAgents } from "../releases/status.ts";
import { type DataOptions, hasStore, placeOf, withDataOptions, withStore } from "./data.ts";
import { exposureWarnings } from "./exposure.ts";
import { homeOption } from "./openclaw/home.ts";
import { describeRecorder, type RecorderStatus, recorderStatuses } from "./openclaw/recorder.ts";
import { print } from "./output.ts";
import { ownCommand } from "./own-command.ts";
import { describeAgent } from "./status-text.ts";

interface Options extends DataOptions {
  home?: string;
}

interface Status {
  data: string;
  last_span_at: string | null;
  agents: AgentStatus[];
  recorders: RecorderStatus[];
  warnings: string[];
}

async function readStatus(options: Options): Promise<Omit<Status, "recorders">> {
  if (!hasStore(options)) return { data: options.data, last_span_at: null, agents: [], warnings: [] };
  return withStore(options, async (store) => ({
    data: placeOf(options),
    last_span_at: (await store.traces.lastArrival())?.toISOString() ?? null,
    agents: await Promise.all((await knownAgents(store)).map((agent) => agentStatus(store, agent))),
    warnings: options.databaseUrl ? [] : exposureWarnings(options.data, options.home),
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

function describeStatus({ data, last_span_at, agents, recorders, warnings }: Status): string {
  const sections = [
    last_span_at ? `Data       ${data}\nLast span  ${last_span_at}` : waiting(data),
    ...agents.map(describeAgent),
    ...recorders.map(describeRecorder),
  ];
  if (last_span_at && agents.length === 0)
    sections.push("Spans have arrived, but none is an agent, model or tool span.");
  return [...sections, ...warnings.map((warning) => `Warning: ${warning}`)].join("\n\n");
}

export function statusCommand(): Command {
  return withDataOptions(new Command("status"))
    .description("show what has been recorded, for each agent")
    .addOption(homeOption())
    .action(async (options: Options) =>
      print(options, { ...(await readStatus(options)), recorders: recorderStatuses(options.home) }, describeStatus),
    );
}
