import { styleText } from "node:util";
import { OUTCOMES, type Outcome } from "../model/outcome.ts";

const COLOURS = { ok: "green", failed: "red", unknown: "yellow" } as const;

export const paintOutcome = (outcome: Outcome): string => styleText(COLOURS[outcome], outcome);

export const describeCounts = (counts: Record<Outcome, number>): string =>
  OUTCOMES.map((outcome) => `${counts[outcome]} ${outcome}`).join(", ");
