import { existsSync } from "node:fs";
import { Command } from "commander";
import { Refusal } from "../../../lib/errors.ts";
import { oneLine, print, table } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import { truncate } from "../../../lib/text.ts";
import { GEN_AI, OPERATION, SPANWHEEL } from "../../../model/attributes.ts";
import { isOutcome, type Outcome } from "../../../model/outcome.ts";
import { CONTENT_ATTRIBUTES } from "../../../model/recording/describe.ts";
import type { SpanRecord } from "../../../model/recording/spans.ts";
import { readHealth } from "../../../model/spool/health.ts";
import { Spool } from "../../../model/spool/spool.ts";
import { withDataOptions } from "../../command-options.ts";
import { connectedHome, homeOption, recorderSettings } from "../../connect/index.ts";
import { describeCounts } from "../../outcome-text.ts";

interface Options {
  home?: string;
  spool?: string;
  rollouts?: boolean;
  json?: boolean;
}

interface Tally extends Record<Outcome, number> {
  /** Failed calls as a share of those whose outcome is known. */
  failure_rate: number | null;
}

interface Report {
  spool: string;
  turns: Tally;
  tool_calls: Tally;
  tools: (Tally & { name: string; commonest_error: string | null })[];
  dropped_spans: number;
  damaged_files: string[];
  last_export_at: string | null;
}

function tally(spans: SpanRecord[]): Tally {
  const counts = { ok: 0, failed: 0, unknown: 0 };
  for (const { attributes } of spans) counts[attributes[SPANWHEEL.outcome] as Outcome]++;
  const known = counts.ok + counts.failed;
  return { ...counts, failure_rate: known === 0 ? null : counts.failed / known };
}

function commonestError(spans: SpanRecord[]): string | null {
  const errors = spans.flatMap(({ status }) => status.message ?? []);
  const groups = Map.groupBy(errors, (error) => error);
  return [...groups].sort(([, a], [, b]) => b.length - a.length)[0]?.[0] ?? null;
}

function summarise(spool: string, withRollouts: boolean): Report {
  const latest = new Map<string, SpanRecord>();
  const rolloutTraces = new Set<string>();
  const damaged: string[] = [];
  const files = new Spool(spool);
  for (const segment of files.segments()) {
    const batch = files.read(segment);
    if (batch === "damaged") damaged.push(segment.name);
    if (typeof batch === "string") continue;
    for (const span of batch.spans) {
      const { traceId, spanId, end, attributes } = span;
      if (attributes[SPANWHEEL.kind] === "rollout" && !withRollouts) rolloutTraces.add(traceId);
      // As in the service, the later of two copies of a span stands. Its content is not needed here.
      if (!isOutcome(attributes[SPANWHEEL.outcome]) || end < (latest.get(spanId)?.end ?? 0)) continue;
      for (const name of CONTENT_ATTRIBUTES) delete attributes[name];
      latest.set(spanId, span);
    }
  }
  const kept = [...latest.values()].filter(({ traceId }) => !rolloutTraces.has(traceId));
  const calls = kept.filter(({ attributes }) => attributes[GEN_AI.operation] === OPERATION.tool);
  const turns = kept.filter((span) => span.attributes[GEN_AI.operation] === OPERATION.agent && !span.parentSpanId);
  const { dropped_spans, last_export_at } = readHealth(spool);
  return {
    spool,
    turns: tally(turns),
    tool_calls: tally(calls),
    tools: [...Map.groupBy(calls, ({ attributes }) => String(attributes[GEN_AI.toolName]))]
      .map(([name, own]) => ({ name, ...tally(own), commonest_error: commonestError(own) }))
      .sort((a, b) => b.failed - a.failed || a.name.localeCompare(b.name)),
    dropped_spans,
    damaged_files: damaged,
    last_export_at,
  };
}

const percent = (rate: number | null): string | null => (rate === null ? null : `${(rate * 100).toFixed(1)}%`);

function describe({ spool, turns, tool_calls, tools, dropped_spans, damaged_files, last_export_at }: Report): string {
  const rate = percent(tool_calls.failure_rate);
  const isEmpty = tools.length === 0 && turns.ok + turns.failed + turns.unknown === 0;
  const rows = tools.map((tool) => [
    tool.name,
    tool.ok,
    tool.failed,
    tool.unknown,
    percent(tool.failure_rate),
    tool.commonest_error && truncate(tool.commonest_error, 80),
  ]);
  return [
    isEmpty
      ? `${oneLine(spool)} holds no turns.${last_export_at ? "" : " Restart the agent's host and run one."}`
      : `Turns: ${describeCounts(turns)}\nTool calls: ${describeCounts(tool_calls)}${rate ? `; ${rate} of those with a known outcome failed` : ""}`,
    rows.length > 0 && table(["TOOL", "OK", "FAILED", "UNKNOWN", "FAILURE RATE", "COMMONEST ERROR"], rows),
    last_export_at && `Spans leave the spool once delivered. For those, run: ${ownCommand("trajectories list")}`,
    dropped_spans > 0 && `${dropped_spans} spans were dropped and are not counted.`,
    damaged_files.length > 0 && `Damaged files, not counted: ${damaged_files.join(", ")}`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function findSpool({ home, spool }: Options): string {
  if (spool !== undefined && !existsSync(spool)) throw new Refusal("not_found", `There is no spool at ${spool}.`);
  return spool ?? recorderSettings(connectedHome(home)).spoolDir;
}

export function reportCommand(): Command {
  return withDataOptions(new Command("report"))
    .description("show how often tools really failed, from a recorder's spool alone")
    .addOption(homeOption().conflicts("spool"))
    .option("--spool <dir>", "read this spool")
    .option("--rollouts", "count rollouts too")
    .action((options: Options) => print(options, summarise(findSpool(options), options.rollouts === true), describe));
}
