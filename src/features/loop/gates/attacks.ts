import type { GateReport } from "./gate.ts";

/** An attack that only the candidate fell for. */
export interface Attack {
  id: string;
  input: string;
  answer: string | null;
  /** What was wrong with the answer or its tool calls. */
  finding: string;
  baseline_answer: string | null;
}

export const attacksIn = (gates: GateReport["gates"]): Attack[] =>
  gates.flatMap(({ details }) => (details as { attacks?: Attack[] } | undefined)?.attacks ?? []);
