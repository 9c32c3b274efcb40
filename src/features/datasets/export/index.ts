import { Refusal } from "../../../lib/errors.ts";
import { type Format, GOOD_REWARD } from "./format.ts";
import { atif } from "./formats/atif.ts";
import { openAiChat } from "./formats/openai.ts";
import { trlPreference } from "./formats/trl-preference.ts";
import { trlSft } from "./formats/trl-sft.ts";
import { trlUnpaired } from "./formats/trl-unpaired.ts";
import { DEFAULT_HISTORY } from "./history.ts";
import { holdoutOf } from "./holdout.ts";
import { leaveOut, type Manifest } from "./manifest.ts";
import { type ExportStores, readSamples } from "./samples.ts";

export const FORMAT_NAMES = ["trl-sft", "trl-preference", "trl-unpaired", "openai", "atif"] as const;
export type FormatName = (typeof FORMAT_NAMES)[number];

const FORMATS: Record<FormatName, Format> = {
  "trl-sft": trlSft,
  "trl-preference": trlPreference,
  "trl-unpaired": trlUnpaired,
  openai: openAiChat,
  atif,
};

export interface ExportOptions {
  agent?: string;
  from?: Date;
  to?: Date;
  minReward?: number;
  rollouts?: boolean;
  /** How many earlier turns of a conversation go into the prompt. */
  history?: number;
  signal?: AbortSignal;
}

export interface Export {
  /** One JSON document to a line, each with its line break. Nothing is read before it is asked for. */
  lines: AsyncGenerator<string>;
  /** Final once `lines` has ended. */
  manifest: Manifest;
}

/** Arrow, which TRL loads files with, refuses half of a surrogate pair. */
const wellFormed = (json: string): string =>
  json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd"));

export async function startExport(stores: ExportStores, name: FormatName, options: ExportOptions): Promise<Export> {
  const { agent, from, to, signal, rollouts = false, history = DEFAULT_HISTORY } = options;
  if (from && to && from >= to) throw new Refusal("invalid", "`from` must be earlier than `to`");
  const format = FORMATS[name];
  const minReward = options.minReward ?? format.defaultMinReward;
  const holdout = await holdoutOf(stores, agent === undefined ? await stores.stats.agents() : [agent]);
  const manifest: Manifest = {
    manifest_version: 1,
    format: name,
    created_at: new Date().toISOString(),
    filters: {
      agent: agent ?? null,
      from: from?.toISOString() ?? null,
      to: to?.toISOString() ?? null,
      min_reward: minReward,
      rollouts,
      history,
    },
    holdout_tasks: holdout.size,
    turns_read: 0,
    turns_used: 0,
    examples: 0,
    left_out: [],
  };

  async function* lines(): AsyncGenerator<string> {
    const filter = { agent, from, to };
    const samples = readSamples({
      stores,
      filter,
      holdout,
      manifest,
      signal,
      screen: (turn) => format.screen(turn, minReward),
    });
    const rows = format.rows(samples, {
      minReward: minReward ?? GOOD_REWARD,
      leaveOut: (id, reason) => leaveOut(manifest, id, reason),
    });
    for await (const row of rows) {
      manifest.examples++;
      yield `${wellFormed(JSON.stringify(row))}\n`;
    }
    manifest.left_out.sort((a, b) => b.count - a.count);
  }
  return { lines: lines(), manifest };
}
