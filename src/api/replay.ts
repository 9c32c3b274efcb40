import { z } from "zod";
import { Label } from "../model/fields.ts";
import { OUTCOMES } from "../model/outcome.ts";
import { contract, type RoutesOf } from "./contract.ts";
import { Recalled } from "./memory.ts";
import { AgentParams } from "./parameters.ts";
import { RankerComparison } from "./rankers.ts";
import { Exclusion, Run } from "./rollouts.ts";

const ReplayRequest = z.strictObject({
  candidate: Label.optional().describe("Any release; by default the newest candidate, if there is one"),
  trajectories: z.array(Label).max(1000).default([]).describe("By default the newest user turns"),
  conversation_id: Label.optional(),
  limit: z.int().min(1).max(1000).default(20),
  run: z.boolean().default(false).describe("Has a rollout worker run each turn under each arm, with real tools"),
});
export type ReplayRequest = z.infer<typeof ReplayRequest>;

const ReplayArm = z.object({ arm: z.enum(["none", "active", "candidate"]), release_id: z.string().nullable() });

const ReplayedTurn = z.object({
  trajectory_id: z.string(),
  started_at: z.string(),
  input: z.string(),
  outcome: z.enum(OUTCOMES),
  reward: z.number().nullable(),
  output: z.string().nullable(),
  arms: z.array(ReplayArm.extend({ ...Recalled.shape, run: z.union([Run, Exclusion]).optional() })),
});
export type ReplayedTurn = z.infer<typeof ReplayedTurn>;

const Replay = z.object({
  agent: z.string(),
  arms: z.array(ReplayArm),
  items: z.array(ReplayedTurn),
  skipped: z.int().describe("Turns whose input was not recorded"),
  rankers: z
    .array(ReplayArm.extend({ comparison: RankerComparison }))
    .describe("Each arm's ranker against text search, on turns later than its training, whichever are replayed"),
});
export type Replay = z.infer<typeof Replay>;

export const replayApi = contract("memory", {
  "POST /v1/agents/:agent/replay": {
    access: "manage",
    summary: "What recorded turns would recall with no release, the active one and a candidate",
    description: "With `run`, line breaks precede the answer until the runs end. Closing the connection stops them.",
    params: AgentParams,
    body: ReplayRequest,
    response: Replay,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof replayApi> {}
}
