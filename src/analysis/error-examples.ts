// TEMP
import type { ErrorExample, ToolStatistics } from "../api/statistics.ts";
import { withExamples as add } from "../features/statistics/tools.ts";

export type { ErrorExample };
export const withExamples = add as (
  ...given: Parameters<typeof add>
) => Promise<
  (Omit<ToolStatistics, "errors"> & { errors: { kind: string; count: number; examples: ErrorExample[] }[] })[]
>;
