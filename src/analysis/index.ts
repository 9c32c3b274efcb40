export { deriveTurns } from "./derive.ts";
export { deriveTrace } from "./derived.ts";
export { errorKindOf } from "./error-kind.ts";
export { matchesPattern } from "./rules.ts";
export { indexTurn } from "./summary.ts";
