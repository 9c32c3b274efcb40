import { rankTools, TOOL_METRICS } from "../../analysis/statistics.ts";
import type { TurnSummary } from "../../analysis/summary.ts";
import type { ErrorExample, ToolStatistics } from "../../api/statistics.ts";
import type { TurnFilter } from "../../api/turn-filter.ts";
import type { StatsStore, TurnIndex } from "../../storage/span-store.ts";
import { countedTurns } from "../../storage/traces/source.ts";

const EXAMPLES_PER_KIND = 3;
const SCANNED_TURNS = 300;
/** A query costs as much as it matches, so past this many the newest turns are tried first, unfiltered. */
const MANY_FAILURES = 20_000;
const FEW_KINDS = 5;
/** Each takes a query. A kind past these is still counted, and the list's `error_kind` filter finds its turns. */
const MAX_KINDS_LOOKED_UP = 50;

export const toolStatistics = async (stats: StatsStore, filter: TurnFilter): Promise<ToolStatistics[]> =>
  rankTools(await stats.totals(TOOL_METRICS, filter));

const keyOf = (tool: string, kind: string): string => `${tool}\0${kind}`;

function collect(found: Map<string, ErrorExample[]>, turns: TurnSummary[]): void {
  for (const { id, calls } of turns) {
    for (const [tool, , , kind, message = null] of calls) {
      if (typeof kind !== "string") continue;
      const examples = found.get(keyOf(tool, kind)) ?? [];
      if (examples.length >= EXAMPLES_PER_KIND || examples.some((example) => example.message === message)) continue;
      found.set(keyOf(tool, kind), [...examples, { trajectory_id: id, message }]);
    }
  }
}

/** Adds real messages to each kind of error, from the newest turns that have one. `filter` is the one that gave `tools`. */
export async function withExamples(
  turns: TurnIndex,
  tools: ToolStatistics[],
  filter: TurnFilter,
): Promise<ToolStatistics[]> {
  const found = new Map<string, ErrorExample[]>();
  const look = async (calls: TurnFilter, limit: number): Promise<void> =>
    collect(found, (await turns.list([countedTurns(filter), calls], { limit })).items);
  const kinds = tools.flatMap(({ name, errors }) => errors.map((error) => ({ tool: name, ...error })));
  kinds.sort((a, b) => b.count - a.count);
  const missing = (): typeof kinds => kinds.filter(({ tool, kind }) => !found.has(keyOf(tool, kind)));
  const areMany = kinds.reduce((sum, { count }) => sum + count, 0) > MANY_FAILURES;
  if (areMany) await look({}, SCANNED_TURNS);
  // One read serves the common kinds, whose own queries would match the most turns.
  if (missing().length > (areMany ? FEW_KINDS : 0)) await look({ tool_outcome: "failed" }, SCANNED_TURNS);
  for (const { tool, kind } of missing().slice(0, MAX_KINDS_LOOKED_UP))
    await look({ tool, error_kind: kind }, EXAMPLES_PER_KIND);
  return tools.map((tool) => ({
    ...tool,
    errors: tool.errors.map((error) => ({ ...error, examples: found.get(keyOf(tool.name, error.kind)) ?? [] })),
  }));
}
