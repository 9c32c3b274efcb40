// Finds real messages for each kind of tool error, in the newest turns that have one.
import type { ErrorKind, ToolStatistics } from "../features/statistics/tools.ts";
import type { StatsFilter, TurnFilter, TurnIndex } from "../storage/span-store.ts";
import type { TurnSummary } from "./summary.ts";

const EXAMPLES_PER_KIND = 3;
const SCANNED_TURNS = 300;
/** Each takes a query. A kind past these is still counted, and the list's `error_kind` filter finds its turns. */
const MAX_KINDS_LOOKED_UP = 50;

export interface ErrorExample {
  trajectory_id: string;
  /** Null where the call failed without one, or content is not kept. */
  message: string | null;
}

export interface ToolWithExamples extends ToolStatistics {
  errors: (ErrorKind & { examples: ErrorExample[] })[];
}

const keyOf = (tool: string, kind: string): string => `${tool}\0${kind}`;

function collect(found: Map<string, ErrorExample[]>, turns: TurnSummary[]): void {
  for (const { id, calls } of turns) {
    for (const [tool, , , kind, message = null] of calls) {
      if (kind === undefined) continue;
      const examples = found.get(keyOf(tool, kind)) ?? [];
      if (examples.length >= EXAMPLES_PER_KIND || examples.some((example) => example.message === message)) continue;
      found.set(keyOf(tool, kind), [...examples, { trajectory_id: id, message }]);
    }
  }
}

/** `filter` is the one that gave `tools`. */
export async function withExamples(
  turns: TurnIndex,
  tools: ToolStatistics[],
  { rollouts = false, ...filter }: StatsFilter,
): Promise<ToolWithExamples[]> {
  const found = new Map<string, ErrorExample[]>();
  const look = async (calls: TurnFilter, limit: number): Promise<void> =>
    collect(found, (await turns.list({ ...filter, rollouts, ...calls }, { limit })).items);
  const kinds = tools.flatMap(({ name, errors }) => errors.map((error) => ({ tool: name, ...error })));
  // One read serves the common kinds, whose own queries would match the most turns.
  if (kinds.length > 0) await look({ tool_outcome: "failed" }, SCANNED_TURNS);
  const missing = kinds.filter(({ tool, kind }) => !found.has(keyOf(tool, kind))).sort((a, b) => b.count - a.count);
  for (const { tool, kind } of missing.slice(0, MAX_KINDS_LOOKED_UP))
    await look({ tool, error_kind: kind }, EXAMPLES_PER_KIND);
  return tools.map((tool) => ({
    ...tool,
    errors: tool.errors.map((error) => ({ ...error, examples: found.get(keyOf(tool.name, error.kind)) ?? [] })),
  }));
}
