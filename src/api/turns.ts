// Throughout a turn, null means not captured or not reported.

import { z } from "zod";
import { TURN_KINDS } from "../model/attributes.ts";
import { Label, TraceId } from "../model/fields.ts";
import { FINDING_TYPES } from "../model/findings.ts";
import { EVIDENCE, type Evidence, OUTCOMES } from "../model/outcome.ts";
import { contract, pageOf, type RoutesOf } from "./contract.ts";
import { csvParameter } from "./csv.ts";
import { Feedback, Reward } from "./feedback.ts";
import { OtlpTrace } from "./otlp-json.ts";
import { IdParams, Limit, query } from "./parameters.ts";
import { turnQuery } from "./turn-filter.ts";

const text = z.string().nullable();
const tokens = z.number().nullable();
const cost = z.number().nullable();
const outcome = z.enum(OUTCOMES);
const evidence = z.enum(Object.keys(EVIDENCE) as Evidence[]).meta({ id: "Evidence", description: "Why it ended so" });

export const OutcomeCounts = z.object({ ok: z.int(), failed: z.int(), unknown: z.int() }).meta({ id: "OutcomeCounts" });
export type OutcomeCounts = z.infer<typeof OutcomeCounts>;

export const Usage = z
  .object({
    input_tokens: tokens,
    output_tokens: tokens,
    cache_read_tokens: tokens.describe("Part of the input"),
    cache_write_tokens: tokens.describe("Part of the input"),
    reasoning_tokens: tokens.describe("Part of the output"),
  })
  .meta({ id: "Usage" });
export type Usage = z.infer<typeof Usage>;

const Call = z.object({
  span_id: text.describe("Null for a tool call that left no span and was recovered from the messages"),
  sub_agent: text.describe("The span of the sub-agent that made the call, or null for the turn's own agent"),
  started_at: z.string(),
  duration_ms: z.number().nullable(),
  outcome,
  evidence,
  error: text,
});

export const ModelCall = Call.extend({
  provider: text,
  model: text,
  usage: Usage.nullable(),
  cost_usd: cost.describe("Null without a price or a token count"),
  output: text,
  tool_call_ids: z.array(z.string()).nullable().describe("The `call_id` of each tool call that it asked for, in order"),
}).meta({ id: "ModelCall" });
export type ModelCall = z.infer<typeof ModelCall>;

export const ToolCall = Call.extend({
  name: z.string(),
  call_id: text,
  arguments: z.unknown().describe("Any JSON"),
  result: z.unknown().describe("Any JSON"),
  exit_code: z.number().nullable(),
}).meta({ id: "ToolCall" });
export type ToolCall = z.infer<typeof ToolCall>;

export const SubAgent = Call.extend({ name: text, input: text, output: text }).meta({ id: "SubAgent" });
export type SubAgent = z.infer<typeof SubAgent>;

/** What a turn is known by in lists as well as on its own. */
export const TurnHeadline = z.object({
  id: z.string(),
  trace_id: z.string(),
  agent: z.string(),
  harness_agent: text.describe("The harness's own name for the agent, where a host runs several"),
  conversation_id: text,
  run_id: text,
  user_id: text,
  channel: text,
  dialect: z.string().describe("The convention or library whose spans these are"),
  environment: text,
  kind: z.enum(TURN_KINDS),
  complete: z.boolean().describe("False until the turn's top span has arrived"),
  outcome,
  started_at: z.string(),
  duration_ms: z.number(),
  input: text,
  output: text,
  usage: Usage.nullable(),
  cost_usd: cost.describe("Null if any model call has no price, or none was recorded"),
  provider: text,
  model: text.describe("The model that gave the last answer"),
  prompt_hash: text,
  entry_path: text,
  release_digest: text.describe("The release whose prompt was sent. Without its model, that makes no `release_id`"),
  release_id: text,
  attributes: z.record(z.string(), z.string()).describe("Your own, from its top span and its resource"),
  derivation_error: z.string().optional().describe("Only on what stands for a trace whose turns could not be derived"),
});
export type TurnHeadline = z.infer<typeof TurnHeadline>;

/** A turn as its spans tell it, before any feedback. */
export const Trajectory = TurnHeadline.extend({
  task_id: text,
  reward: z.number().nullable(),
  evidence,
  error: text,
  attempts: z.int(),
  truncated: z.boolean().describe("Whether an emitter cut content or dropped attributes"),
  system_prompt: text,
  tools: z.array(z.string()).nullable(),
  tool_definitions: z.array(z.unknown()).nullable().describe("As the emitter gave them"),
  model_calls: z.array(ModelCall),
  tool_calls: z.array(ToolCall),
  sub_agents: z.array(SubAgent),
});
export type Trajectory = z.infer<typeof Trajectory>;

export const TurnFinding = z
  .object({
    id: z.string().describe("The same in every turn that has this finding"),
    type: z.enum(FINDING_TYPES),
    title: z.string(),
    tool: text.describe("Of a `tool_error`, as is `error_kind`"),
    error_kind: text,
  })
  .meta({ id: "TurnFinding" });
export type TurnFinding = z.infer<typeof TurnFinding>;

const Assessment = Reward.extend({ findings: z.array(TurnFinding) });

export const TurnDetail = Trajectory.extend({ ...Assessment.shape, feedback: z.array(Feedback) }).meta({ id: "Turn" });
export type TurnDetail = z.infer<typeof TurnDetail>;

const CALLS = { model_calls: true, tool_calls: true, sub_agents: true } as const;
export const TurnOutline = TurnDetail.omit(CALLS).meta({ id: "TurnOutline", description: "A turn without its calls" });
export type TurnOutline = z.infer<typeof TurnOutline>;
/** The same before any feedback. */
export type TurnHead = Omit<Trajectory, keyof typeof CALLS>;

export const Totals = z
  .object({
    model_calls: z.int(),
    tool_calls: OutcomeCounts,
    sub_agents: z.int(),
    usage: Usage.nullable().describe("For a sub-agent, the sum of its model calls"),
    duration_ms: z.number().nullable(),
  })
  .meta({ id: "Totals", description: "Of a turn or a sub-agent, with all the sub-agents below it" });
export type Totals = z.infer<typeof Totals>;

const onPage = {
  key: z.string().describe("Its `span_id`, where it has one"),
  sub_agent_name: text,
  cut: z
    .boolean()
    .describe("Whether its long values were cut to the start of their text. Ask for its `key` to get them"),
};

export const Step = z
  .discriminatedUnion("role", [
    z.object({ role: z.literal("model"), ...onPage, ...ModelCall.shape }),
    z.object({ role: z.literal("tool"), ...onPage, ...ToolCall.shape }),
    z.object({ role: z.literal("agent"), ...onPage, ...SubAgent.shape, totals: Totals }),
  ])
  .meta({ id: "Step", description: "A model call, a tool call or a sub-agent" });
export type Step = z.infer<typeof Step>;

export const StepPage = pageOf(Step).extend({
  total: z.int().describe("How many steps all the pages of this query hold"),
  folded: z.boolean().describe("Whether the steps of sub-agents are left out"),
  complete: TurnHeadline.shape.complete,
  totals: Totals.describe("Of the whole turn, whatever the query"),
  turn: TurnOutline.nullable(),
});
export type StepPage = z.infer<typeof StepPage>;

export const StepQuery = query({
  sub_agent: Label.optional().describe("Steps below the sub-agent with this `span_id`"),
  role: z.enum(["model", "tool", "agent"]).optional().describe("Steps of this role"),
  outcome: outcome.optional().describe("Steps that ended so"),
  q: z.string().max(1000).optional().describe("Steps that hold all these words, or the one with this `key`"),
  key: Label.optional().describe("Only this step, whole at any size"),
  fold: z
    .enum(["never", "always", "auto"])
    .default("never")
    .describe("Leaves out the steps of sub-agents. `auto` does so where unfiltered steps take more than one page"),
  turn: z.stringbool().default(false).describe("True adds the turn's other fields, such as its input and feedback"),
  order: z.enum(["oldest", "newest"]).default("oldest").describe("Which steps come first, by their start"),
  limit: Limit.default(200),
  cursor: z
    .string()
    .regex(/^\d{1,15}\.[0-9a-f-]{1,32}$/, "must be a next_cursor from an earlier page")
    .optional(),
});
export type StepQuery = z.infer<typeof StepQuery>;

export const TurnListItem = TurnHeadline.extend({
  ...Assessment.shape,
  model_call_count: z.int(),
  tool_outcomes: OutcomeCounts,
}).meta({ id: "TurnListItem", description: "A turn without its calls and feedback, its input and output cut short" });
export type TurnListItem = z.infer<typeof TurnListItem>;

const Order = z.enum(["newest", "oldest"]).default("newest").describe("Which turns come first");

export const SearchBehind = z
  .int()
  .optional()
  .describe("With `q`: the traces of which search still lacks some text. For a bound key, 1 stands for any number");

export const turnApi = contract("trajectories", {
  "GET /v1/trajectories": {
    access: "read",
    summary: "List turns, newest first",
    query: turnQuery({ order: Order, limit: Limit, cursor: Label.optional(), ...csvParameter }),
    response: pageOf(TurnListItem).extend({
      total: z.int().describe("How many turns match"),
      search_behind: SearchBehind,
    }),
  },
  "GET /v1/trajectories/:id": { access: "read", summary: "One turn, whole", params: IdParams, response: TurnDetail },
  "GET /v1/trajectories/:id/steps": {
    access: "read",
    summary: "One turn in pages, with its totals",
    description: "A page ends at `limit` steps or at 1 MiB of them. A step over 64 KiB is cut.",
    params: IdParams,
    query: StepQuery,
    response: StepPage,
  },
  "GET /v1/traces/:trace_id": {
    access: "read",
    summary: "A trace's spans as OTLP/JSON",
    params: z.object({ trace_id: TraceId }),
    response: OtlpTrace,
  },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof turnApi> {}
}
