import { z } from "zod";
import { ReleaseModel, ReleasePrompt } from "../model/release-content.ts";
import { contract, type RoutesOf } from "./contract.ts";
import { IdParams } from "./parameters.ts";
import { ModelName, Proposal } from "./proposal.ts";
import { Run } from "./rollouts.ts";

const TurnChange = z.strictObject({
  prompt: Proposal.shape.prompt.describe("By default the turn runs with the prompt that it had"),
  model: ModelName.nullish().describe(
    "Another at the address of `agent_model`. By default that of the turn's release, or else `agent_model`",
  ),
});
export type TurnChange = z.output<typeof TurnChange>;

const Side = z.object({
  run: Run,
  score: z.number().nullable().describe("By the checks that the turn's task would have; null without any"),
  feedback: z.string().nullable(),
});

const TriedTurn = z
  .object({
    agent: z.string(),
    change: z
      .object({
        prompt: ReleasePrompt.nullable(),
        model: ReleaseModel.nullable(),
      })
      .describe("What was tried. Proposing it makes it a candidate"),
    recorded: Side,
    replayed: Side,
  })
  .meta({ id: "TriedTurn" });
export type TriedTurn = z.infer<typeof TriedTurn>;

export const tryTurnApi = contract("loop", {
  "POST /v1/trajectories/:id/try": {
    access: "manage",
    summary: "Replay one recorded turn with another prompt or model",
    description: "It needs `agent_model`. No tool is run, and nothing is stored.",
    params: IdParams,
    body: TurnChange,
    response: TriedTurn,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof tryTurnApi> {}
}
