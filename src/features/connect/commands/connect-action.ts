// Makes the changes that a host's `connect` planned, and says what was done.
import { oneLine, print } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import type { Cli } from "../../feature.ts";
import { type ChangeReport, describeChanges, makeChanges } from "../changes.ts";
import type { Note } from "../connect-notes.ts";
import type { Connection, Plan } from "../connection.ts";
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

export interface Connected extends ChangeReport, Pick<Choices, "agent" | "content"> {
  /** Null in zero-code mode: OpenClaw's exporter has no such setting. Coding agents have neither it nor plugins. */
  environment?: string | null;
  url: string | null;
  plugins?: string[];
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

function describe(result: Connected, restart: string): string {
  const { agent, environment, content, url, dry_run, changes } = result;
  const next = [
    "Next:",
    `  1. ${restart}`,
    "  2. Send the agent a message.",
    `  3. See the turn: ${ownCommand(url ? "trajectories list" : "report")}`,
  ];
  const kind = environment === undefined ? "" : ` (${environment ?? "zero-code"})`;
  return [
    oneLine(`Agent ${agent}${kind}, content ${content ? "on" : "off"}, ${url ? `sent to ${url}` : "offline"}`),
    describeChanges(result),
    ...(dry_run || changes.length === 0 ? [] : [next.join("\n")]),
  ].join("\n\n");
}

/** `connect` gives what it did, and how to restart the agent. */
export async function connectAndReport(
  cli: Cli,
  options: ConnectOptions,
  connect: (keys: Keys) => Promise<[Connected, restart: string]>,
): Promise<void> {
  if (options.operator && !options.url) throw new Error("--operator needs --url");
  // Alone, --url only says where the agent sends to, which may be any collector.
  const [result, restart] = await withKeys(cli, { ...options, url: options.operator && options.url }, connect);
  print(options, result, () => describe(result, restart));
}

export const connectAction =
  <Options extends ConnectOptions>(cli: Cli, plan: (options: Options, keys: Keys) => Promise<Planned>) =>
  (options: Options): Promise<void> =>
    connectAndReport(cli, options, async (keys) => {
      const planned = await plan(options, keys);
      return [await carryOut(planned), RESTART[planned.connection.home.host]];
    });
