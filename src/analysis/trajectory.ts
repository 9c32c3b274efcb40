export type { ModelCall, SubAgent, ToolCall, Trajectory, TurnHeadline, Usage } from "../api/turns.ts"; // TEMP
export { traceIdOf, trajectoryId } from "../model/turn-id.ts"; // TEMP
