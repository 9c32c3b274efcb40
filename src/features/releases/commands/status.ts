import { statSync } from "node:fs";
import { Command } from "commander";
import type { Client } from "../../../api/client.ts";
import { allItems } from "../../../api/pages.ts";
import type { AgentStatus, ServiceStatus } from "../../../api/status.ts";
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { type ApiOptions, hasStore, placeOf, withApiOptions } from "../../command-options.ts";
import {
  describeRecorder,
  findHomes,
  HOST_NAMES,
  homeOption,
  type RecorderStatus,
  recorderStatuses,
} from "../../connect/index.ts";
import type { Cli } from "../../feature.ts";
import { describeAgent } from "./status-text.ts";
import type { ToolError } from "./tool-errors.ts";

interface Options extends ApiOptions {
  home?: string;
}

interface Status extends ServiceStatus {
  data: string;
  agents: (AgentStatus & { errors: ToolError[] })[];
  recorders: RecorderStatus[];
}

const GROUP_OR_OTHERS_MAY_WRITE = 0o022;

/** Whoever can write the data folder can change anything in it, so no agent with a shell should be able to. */
function exposureWarnings(data: string, namedHome?: string): string[] {
  const { uid, mode } = statSync(data);
  const warnings = findHomes(namedHome)
    .filter(({ folder }) => [uid, 0].includes(statSync(folder).uid))
    .map(({ host, folder }) => `The ${HOST_NAMES[host]} in ${folder} runs as a user who can write the data folder`);
  if (process.platform !== "win32" && mode & GROUP_OR_OTHERS_MAY_WRITE)
    warnings.push("Other users can write the data folder");
  return warnings.map(
    (cause) =>
      `${cause}, so an agent could approve its own release. In production, run Spanwheel as its own user: see docs/security.md.`,
  );
}

async function withErrors(api: Client, status: AgentStatus): Promise<Status["agents"][number]> {
  const { items } = await allItems((page) =>
    api.call("GET /v1/stats/tools", { query: { agent: status.agent, ...page } }),
  );
  return { ...status, errors: items.flatMap(({ name, errors }) => errors.map((error) => ({ tool: name, ...error }))) };
}

async function readStatus(cli: Cli, options: Options): Promise<Omit<Status, "recorders">> {
  const { url, databaseUrl, data, home } = options;
  if (!url && !hasStore(options)) return { data, last_span_at: null, outdated_traces: 0, agents: [], warnings: [] };
  return cli.api(options, async (api) => {
    const status = await api.call("GET /v1/status");
    return {
      data: url ?? placeOf(options),
      ...status,
      agents: await Promise.all(status.agents.map((agent) => withErrors(api, agent))),
      warnings: [...status.warnings, ...(url || databaseUrl ? [] : exposureWarnings(data, home))],
    };
  });
}

const waiting = (data: string): string =>
  [
    `Waiting for the first span (data in ${data}).`,
    `  1. Start the service:  ${ownCommand("serve")}`,
    `  2. Record an agent:    ${ownCommand("connect openclaw")} (or connect dsh)`,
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

export function statusCommand(cli: Cli): Command {
  return withApiOptions(new Command("status"))
    .description("show what has been recorded, for each agent")
    .addOption(homeOption())
    .action(async (options: Options) =>
      print(
        options,
        { ...(await readStatus(cli, options)), recorders: recorderStatuses(options.home) },
        describeStatus,
      ),
    );
}
