// Makes the changes that a host's `connect` planned, and says what was done.
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import type { Cli } from "../../feature.ts";
import { type ChangeReport, describeChanges, makeChanges } from "../changes.ts";
import type { Note } from "../connect-notes.ts";
import type { Connection, Plan } from "../connection.ts";
import type { HostId } from "../home.ts";
import { RESTART } from "../hosts.ts";
import { type Keys, withKeys } from "../plugin-keys.ts";
import { type Choices, RECORDER } from "../plugins.ts";
import type { ConnectOptions } from "./connect-options.ts";

export interface Planned {
  connection: Connection;
  /** By plugin id. */
  plans: Map<string, Plan>;
  /** Asked once the changes are made. */
  notes(): Promise<Note[]>;
}

interface Connected extends ChangeReport, Pick<Choices, "agent" | "content"> {
  /** Null in zero-code mode: OpenClaw's exporter has no such setting. */
  environment: string | null;
  url: string | null;
  plugins: string[];
}

async function carryOut({ connection, plans, notes }: Planned): Promise<Connected> {
  const { home, config, choices, url, dryRun: dry_run = false } = connection;
  const changes = [
    ...plans.values().flatMap(({ beforeSaving }) => beforeSaving),
    ...config.pendingSave(),
    ...plans.values().flatMap(({ afterSaving }) => afterSaving),
  ];
  return {
    home: home.folder,
    agent: choices.agent,
    environment: plans.has(RECORDER.id) ? choices.environment : null,
    content: choices.content,
    url: url ?? null,
    plugins: [...plans.keys()],
    dry_run,
    changes: await makeChanges(changes, dry_run),
    notes: (await notes()).filter((note) => typeof note === "string"),
  };
}

function describe(result: Connected, host: HostId): string {
  const { agent, environment, content, url, dry_run, changes } = result;
  const next = [
    "Next:",
    `  1. ${RESTART[host]}`,
    "  2. Send the agent a message.",
    `  3. See the turn: ${ownCommand(url ? "trajectories list" : "report")}`,
  ];
  return [
    oneLine(
      `Agent ${agent} (${environment ?? "zero-code"}), content ${content ? "on" : "off"}, ${url ? `sent to ${url}` : "offline"}`,
    ),
    describeChanges(result),
    ...(dry_run || changes.length === 0 ? [] : [next.join("\n")]),
  ].join("\n\n");
}

export const connectAction =
  <Options extends ConnectOptions>(cli: Cli, plan: (options: Options, keys: Keys) => Promise<Planned>) =>
  async (options: Options): Promise<void> => {
    if (options.operator && !options.url) throw new Error("--operator needs --url");
    // Alone, --url only says where the plugins send to, which may be any collector.
    await withKeys(cli, { ...options, url: options.operator && options.url }, async (keys) => {
      const planned = await plan(options, keys);
      print(options, await carryOut(planned), (result) => describe(result, planned.connection.home.host));
    });
  };
