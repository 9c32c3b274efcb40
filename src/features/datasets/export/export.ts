import type { ExportFormat, ExportQuery, Manifest } from "../../../api/datasets.ts";
import { Refusal } from "../../../lib/errors.ts";
import { type Format, GOOD_REWARD } from "./format.ts";
import { atif } from "./formats/atif.ts";
import { openAiChat } from "./formats/openai.ts";
import { trlPreference, trlSft, trlUnpaired } from "./formats/trl.ts";
import { holdoutOf } from "./holdout.ts";
import { type ExportStores, readSamples } from "./samples.ts";

const FORMATS: Record<ExportFormat, Format> = {
  "trl-sft": trlSft,
  "trl-preference": trlPreference,
  "trl-unpaired": trlUnpaired,
  openai: openAiChat,
  atif,
};

export interface Export {
  /** One JSON document to a line, each with its line break. Nothing is read before it is asked for. */
  lines: AsyncGenerator<string>;
  /** Final once `lines` has ended. */
  manifest: Manifest;
}

/** Arrow, which TRL loads files with, refuses half of a surrogate pair. */
const wellFormed = (json: string): string =>
  json.replace(/\\\\|\\ud[89a-f]../g, (found) => (found === "\\\\" ? found : "\ufffd"));

export async function startExport(
  stores: ExportStores,
  name: ExportFormat,
  query: ExportQuery,
  signal: AbortSignal,
): Promise<Export> {
  const { rollouts, history, min_reward, ...filter } = query;
  const { agent, from, to, ...others } = filter;
  if (from && to && from >= to) throw new Refusal("invalid", "`from` must be earlier than `to`");
  const format = FORMATS[name];
  const holdout = await holdoutOf(stores, agent === undefined ? await stores.stats.agents() : [agent]);
  const manifest: Manifest = {
    manifest_version: 1,
    format: name,
    created_at: new Date().toISOString(),
    filters: {
      agent: agent ?? null,
      from: from?.toISOString() ?? null,
      to: to?.toISOString() ?? null,
      min_reward: min_reward ?? (format === atif ? null : GOOD_REWARD),
      rollouts,
      history,
      ...others,
    },
    holdout_tasks: holdout.size,
    turns_read: 0,
    turns_used: 0,
    examples: 0,
    left_out: [],
  };

  async function* lines(): AsyncGenerator<string> {
    const samples = readSamples({ stores, filter, holdout, manifest, signal, format });
    for await (const row of format.rows(samples, manifest)) {
      manifest.examples++;
      yield `${wellFormed(JSON.stringify(row))}\n`;
    }
    manifest.left_out.sort((a, b) => b.count - a.count);
  }
  return { lines: lines(), manifest };
}
