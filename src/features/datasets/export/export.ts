import type { ExportFormat, ExportQuery, Manifest } from "../../../api/datasets.ts";
import { Refusal } from "../../../lib/errors.ts";
import { newId } from "../../../lib/ids.ts";
import { type Format, GOOD_REWARD, type Screen } from "./format.ts";
import { atif } from "./formats/atif.ts";
import { openAiChat } from "./formats/openai.ts";
import { trlPreference, trlSft, trlUnpaired } from "./formats/trl.ts";
import { holdoutOf } from "./holdout.ts";
import { inLots } from "./lots.ts";
import { leaveOut, type Reason } from "./manifest.ts";
import { type ExportStores, samplesOf } from "./samples.ts";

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
  /** Who takes the file. Without one nothing leaves, and the ledger is not told. */
  actor?: string,
): Promise<Export> {
  const { rollouts, history, min_reward, ...filter } = query;
  const { agent, from, to, ...others } = filter;
  if (from && to && from >= to) throw new Refusal("invalid", "`from` must be earlier than `to`");
  const format = FORMATS[name];
  const holdout = await holdoutOf(stores, agent === undefined ? await stores.stats.agents() : [agent]);
  const manifest: Manifest = {
    manifest_version: 1,
    id: null,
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

  function onRead(id: string, reason?: Reason): void {
    manifest.turns_read++;
    manifest.turns_used++;
    if (reason) leaveOut(manifest, id, reason);
  }

  async function* lines(): AsyncGenerator<string> {
    const screen: Screen = (turn) => format.screen(turn, manifest.filters.min_reward);
    const samples = samplesOf({ stores, filter, holdout, screen, history, rollouts, signal, onRead });
    const entry = actor && { id: newId("exp"), kind: "export" as const, name, agent: agent ?? null, created_by: actor };
    for await (const { rows, sources } of inLots(format, samples, manifest)) {
      if (entry) {
        await stores.ledger.record(entry, sources);
        manifest.id = entry.id;
      }
      manifest.examples += rows.length;
      for (const row of rows) yield `${wellFormed(row)}\n`;
    }
    manifest.left_out.sort((a, b) => b.count - a.count);
  }
  return { lines: lines(), manifest };
}
