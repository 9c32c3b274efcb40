import { join } from "node:path";
import type { Command } from "commander";
import type { Cli } from "../../feature.ts";
import { type Note, notesOn, recordingNotes, runsTasks, sharedKeyNote, trainingNotes } from "../connect-notes.ts";
import { planPlugins } from "../connection.ts";
import { DshConfig } from "../dsh/config.ts";
import { dshCommand, findDshHomes } from "../dsh/home.ts";
import { theOnlyHome } from "../home.ts";
import type { Keys } from "../plugin-keys.ts";
import { APPLY, installedFolder, RECORDER, ROLLOUT } from "../plugins.ts";
import { connectAction, type Planned } from "./connect-action.ts";
import { type ConnectOptions, choose, hostCommand } from "./connect-options.ts";

/** The name that the recorder gives an agent that has none. */
const USUAL_AGENT = "dsh";

async function plan(options: ConnectOptions, keys: Keys): Promise<Planned> {
  const home = theOnlyHome("dsh", findDshHomes(options.home));
  const config = new DshConfig(home);
  const chosen = await choose(options, config.settings(RECORDER.id), USUAL_AGENT);
  const connection = { ...options, ...chosen, home, config, keys };
  const worker = dshCommand(
    home,
    "--profile",
    "headless",
    "--patch",
    join(installedFolder(home, ROLLOUT), "worker.yml"),
  );
  const notes = async (): Promise<Note[]> => [
    ...(await recordingNotes(connection, RECORDER.id, config.settings(RECORDER.id).key)),
    sharedKeyNote(connection),
    ...notesOn(connection, APPLY, "applies", ["Approved releases go to every profile of this home."]),
    ...notesOn(connection, ROLLOUT, "runs", [
      ...trainingNotes(connection),
      `This home ${runsTasks(connection)}`,
      `Start the worker in the folder that tasks may change: ${worker}`,
    ]),
  ];
  return { connection, plans: await planPlugins(connection, options), notes };
}

export function addDshCommand(cli: Cli, parent: Command): void {
  hostCommand(parent, "dsh", USUAL_AGENT).action(connectAction(cli, plan));
}
