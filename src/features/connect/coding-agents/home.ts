// A coding agent's folder: its settings file, and our note of how to undo what we did to it.
import { accessSync, chmodSync, constants, existsSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { z } from "zod";
import { Refusal } from "../../../lib/errors.ts";
import { expandPath, unlessMissing, writeAtomically } from "../../../lib/files.ts";
import { parseEmbedded } from "../../../lib/json.ts";
import { maskSecrets } from "../../../model/secrets.ts";
import type { Change } from "../changes.ts";
import { rewriteConfig } from "../home.ts";
import { CODING_AGENTS, type CodingAgentId } from "./agents.ts";
import { type Reverted, revertSettings } from "./settings-text.ts";

/** The first four have the names that the plugins' settings have. */
const Receipt = z.object({
  agent: z.string(),
  content: z.boolean(),
  endpoint: z.string(),
  key: z.string().optional(),
  version: z.literal(1),
  file: z.string(),
  /** The settings file without our part, and with it. Its mode is absent where there was no file. */
  before: z.string(),
  after: z.string(),
  mode: z.int().optional(),
  /** The agent's content policy before we made it drop. Absent where we did not. */
  policy: z.enum(["none", "keep"]).optional(),
});
export type Receipt = z.infer<typeof Receipt>;

export interface AgentHome {
  folder: string;
  file: string;
  path: string;
  /** Undefined where there is no file. */
  text?: string;
  mode?: number;
  receipt?: Receipt;
}

export const receiptPath = (id: CodingAgentId, folder: string): string => join(folder, `spanwheel-${id}.json`);
export const variablesPath = (folder: string): string => join(folder, "spanwheel.env");
export const folderOf = (id: CodingAgentId, named?: string): string =>
  expandPath(named ?? CODING_AGENTS[id].folder(process.env));

function readText(path: string): string | undefined {
  const bytes = unlessMissing(() => readFileSync(path));
  try {
    // Bytes that are no UTF-8 would not survive being written again.
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Refusal("invalid", `Cannot read ${path}: it is not in UTF-8.`);
  }
}

function readReceipt(path: string): Receipt | undefined {
  const text = readText(path);
  if (text === undefined) return undefined;
  const { data } = Receipt.safeParse(parseEmbedded(text));
  if (data) return data;
  throw new Refusal("invalid", `${path} is damaged. Remove it, and take our settings out by hand.`);
}

export function openHome(id: CodingAgentId, named?: string): AgentHome {
  const [folder, { title, files }] = [folderOf(id, named), CODING_AGENTS[id]];
  if (named !== undefined && !statSync(folder, { throwIfNoEntry: false })?.isDirectory())
    throw new Refusal("not_found", `${folder} is no folder. --home names the one with ${title}'s ${files.at(-1)}.`);
  const receipt = readReceipt(receiptPath(id, folder));
  const file = receipt?.file ?? files.find((name) => existsSync(join(folder, name))) ?? String(files.at(-1));
  const path = join(folder, file);
  return { folder, file, path, text: readText(path), mode: unlessMissing(() => statSync(path).mode), receipt };
}

/** The settings file as it would be had we never touched it. */
export const withoutOurs = ({ path, text = "", receipt }: AgentHome): Reverted =>
  receipt ? revertSettings(path, text, receipt.before, receipt.after) : { text, kept: [] };

/** Refuses now, before anything else is touched. */
function assertWritable({ path, text }: AgentHome): void {
  if (text !== undefined) accessSync(path, constants.W_OK);
}

/** `text` is asked for last, when the key has been made. With that in it, the file is for its owner alone. */
export function saving(home: AgentHome, text: () => string): Change[] {
  assertWritable(home);
  if (home.text === undefined) return [{ what: `make ${home.path}`, make: () => writeAtomically(home.path, text()) }];
  return [{ what: `edit ${home.path}`, make: () => rewriteConfig(home.path, text(), 0o700) }];
}

export function restoring(home: AgentHome, text: string): Change[] {
  const [{ path }, mode] = [home, home.receipt?.mode];
  if (home.text === undefined || text === home.text) return [];
  assertWritable(home);
  if (mode === undefined && text === "") return [{ what: `remove ${path}`, make: () => rmSync(path) }];
  const make = (): void => {
    rewriteConfig(path, text);
    if (mode !== undefined) chmodSync(path, mode);
  };
  return [{ what: `edit ${path}`, make }];
}

/** Only the lines that change, since the others may hold the owner's secrets. */
export function diffOf({ path, text: present = "" }: AgentHome, text: string): string {
  if (text === present) return "";
  const options = { context: 0, headerOptions: FILE_HEADERS_ONLY };
  return createTwoFilesPatch(path, path, present, text, undefined, undefined, options)
    .trimEnd()
    .split(/\r?\n/)
    .map(maskSecrets)
    .join("\n");
}
