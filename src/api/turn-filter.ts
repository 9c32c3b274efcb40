import { z } from "zod";
import { TURN_KINDS } from "../model/attributes.ts";
import { Label, Time, TraceId } from "../model/fields.ts";
import { FINDING_ID, FINDING_TYPES } from "../model/findings.ts";
import { OUTCOMES } from "../model/outcome.ts";
import {
  type AttributeName,
  isAttributeName,
  isOwnAttribute,
  keyOfAttribute,
  NOT_OWN_ATTRIBUTE,
} from "../model/own-attributes.ts";
import { withoutBlanks } from "./parameters.ts";

const MAX_ATTRIBUTE_FILTERS = 10;

/** What turns can be grouped by, besides an attribute. Each is also the filter that finds a group's turns. */
export const DIMENSIONS = [
  "agent",
  "user_id",
  "conversation_id",
  "model",
  "prompt_hash",
  "release_id",
  "environment",
  "kind",
  "outcome",
  "reward",
  "finding",
] as const;
export type Dimension = (typeof DIMENSIONS)[number] | AttributeName;

const nameAmong = <const Name extends string>(names: readonly Name[]): z.ZodType<Name | AttributeName> =>
  Label.superRefine((name, context) => {
    if (isAttributeName(name) ? isOwnAttribute(keyOfAttribute(name)) : names.includes(name as Name)) return;
    context.addIssue(isAttributeName(name) ? NOT_OWN_ATTRIBUTE : `must be attr.KEY or one of ${names.join(", ")}`);
  }) as z.ZodType<Name | AttributeName>;

export const Dimension = nameAmong(DIMENSIONS).describe(`\`attr.KEY\` or one of ${DIMENSIONS.join(", ")}`);

/**
 * Which turns are meant, in the list, the statistics and the exports. The commands' flags are made from it too.
 * A new filter takes a line here, its condition in storage/traces/source.ts, and its field on the page.
 */
export const TurnFilter = z
  .object({
    agent: Label.describe("Turns of this agent"),
    trace_id: TraceId.describe("Turns of this trace"),
    conversation_id: Label.describe("Turns of this conversation"),
    run_id: Label.describe("Turns of this run"),
    user_id: Label.describe("Turns of this user"),
    model: Label.describe("Turns whose last answer this model gave"),
    prompt_hash: Label.describe("Turns that ran this system prompt"),
    environment: Label.describe("Turns in this environment"),
    release_id: Label.describe("Turns that ran this release"),
    kind: z.enum(TURN_KINDS).describe("Turns of this kind"),
    rollouts: z.stringbool().describe("True for rollouts alone, false for all other turns"),
    outcome: z.enum(OUTCOMES).describe("Turns that ended so"),
    tool: Label.describe("Turns that called this tool"),
    tool_outcome: z.enum(OUTCOMES).describe("Turns with a tool call that ended so"),
    error_kind: Label.describe("Turns with a tool error of this kind, as the statistics name it"),
    finding: z
      .string()
      .refine(
        (id) => id === "any" || FINDING_ID.test(id),
        `must be any, a finding's id, or one of ${FINDING_TYPES.join(", ")}`,
      )
      .describe("Turns with this finding, with one of this type, or with `any`"),
    reward: z.enum(["low", "high"]).describe("Turns with a reward under 0.5, or with a higher one"),
    missing: nameAmong([...DIMENSIONS, "cost_usd"]).describe(
      "Turns without this value, such as `release_id` or `cost_usd`",
    ),
    q: z.string().max(1000).describe("Turns that hold all these words and symbols, in their messages, calls or ids"),
    from: Time.describe("Turns that started at this time or later"),
    to: Time.describe("Turns that started before this time"),
  })
  .partial();
/** `attr.tenant` filters by the attribute `tenant`. */
type AttributeFilter = { [name: AttributeName]: string | undefined };
export type TurnFilter = z.infer<typeof TurnFilter> & AttributeFilter;

function checkAttributes(fields: object, context: z.RefinementCtx): void {
  const names = Object.keys(fields).filter(isAttributeName);
  if (names.length > MAX_ATTRIBUTE_FILTERS) context.addIssue(`at most ${MAX_ATTRIBUTE_FILTERS} attributes can filter`);
  for (const name of names)
    if (!isOwnAttribute(keyOfAttribute(name)))
      context.addIssue({ code: "custom", path: [name], message: NOT_OWN_ATTRIBUTE });
}

type Filtered<Shape extends z.ZodRawShape> = Omit<z.infer<typeof TurnFilter>, keyof Shape> &
  z.output<z.ZodObject<Shape>> &
  AttributeFilter;

/** The query of a route that takes every filter, and these parameters of its own. */
export function turnQuery<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<Filtered<Shape>> {
  const fields = TurnFilter.extend(shape).catchall(Label).superRefine(checkAttributes);
  return z.preprocess(withoutBlanks, fields) as z.ZodType as z.ZodType<Filtered<Shape>>;
}

export const FilterQuery: z.ZodType<TurnFilter> = turnQuery({});
