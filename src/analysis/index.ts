export { deriveTurns } from "./derive.ts";
export { deriveTrace } from "./derived.ts";
export { errorKindOf } from "./error-kind.ts";
export { differenceOf, intervalOfMean, intervalOfShare } from "./intervals.ts";
export { matchesPattern } from "./rules.ts";
export { indexTurn } from "./summary.ts";
