import { z } from "zod";
import { Label } from "../model/fields.ts";
import { isAttributeName } from "../model/own-attributes.ts";
import { contract, listOf, type RoutesOf } from "./contract.ts";
import { IdParams } from "./parameters.ts";
import { ALERT_MEASURES, type AlertMeasure } from "./threshold-text.ts";
import { FilterQuery, TurnFilter } from "./turn-filter.ts";

export const MAX_THRESHOLDS = 50;
export const MAX_WINDOW_MINUTES = 31 * 24 * 60;

const isFilter = (name: string): boolean =>
  isAttributeName(name) || (Object.hasOwn(TurnFilter.shape, name) && name !== "from" && name !== "to");

const Filter = z.record(Label, z.string().min(1).max(1000)).superRefine((filter, context) => {
  const unknown = Object.keys(filter).find((name) => !isFilter(name));
  if (unknown !== undefined) return context.addIssue(`${unknown} is no filter of a threshold`);
  for (const { path, message } of FilterQuery.safeParse(filter).error?.issues ?? [])
    context.addIssue([...path, message].join(" "));
});

const fields = {
  name: z.string().trim().min(1).max(100).nullable().default(null).describe("Opens the alert's text"),
  measure: z.enum(Object.keys(ALERT_MEASURES) as AlertMeasure[]),
  direction: z.enum(["above", "below"]),
  limit: z.number().min(0).describe("US dollars, a count, milliseconds, or a share or reward from 0 to 1"),
  window_minutes: z.int().min(1).max(MAX_WINDOW_MINUTES).default(60),
  min_turns: z.int().min(0).default(0).describe("With fewer turns in the window, it is not crossed"),
  filter: Filter.default({}).describe(
    "As in the query of `GET /v1/trajectories`, without `from` and `to`. `finding` names what the two measures of findings count",
  ),
};

const ThresholdInput = z.strictObject(fields).superRefine(({ measure, direction, limit }, context) => {
  const refuse = (message: string): void => context.addIssue({ code: "custom", path: ["limit"], message });
  const isFraction = ["share", "score"].includes(ALERT_MEASURES[measure].unit);
  if (isFraction && limit > 1) refuse("must be from 0 to 1, such as 0.05 for 5%");
  else if (limit === (direction === "below" ? 0 : isFraction && 1))
    refuse(`this measure is never ${direction} ${limit}`);
});
export type ThresholdInput = z.output<typeof ThresholdInput>;

const Threshold = z
  .object({
    id: z.string(),
    ...fields,
    value: z.number().nullable().describe("At the last check. Null where no turn gave one"),
    checked_at: z.string().nullable(),
    crossed_at: z.string().nullable().describe("Null unless it was crossed and has not recovered"),
  })
  .meta({ id: "Threshold" });
export type Threshold = z.output<typeof Threshold>;

export const thresholdApi = contract("webhook", {
  "GET /v1/webhook/thresholds": {
    access: "operator",
    summary: "The thresholds, each with its last value",
    response: listOf(Threshold),
  },
  "POST /v1/webhook/thresholds": {
    access: "operator",
    summary: "Send an alert when a measure crosses a limit",
    description: `There are at most ${MAX_THRESHOLDS}.`,
    body: ThresholdInput,
    status: 201,
    response: Threshold,
  },
  "DELETE /v1/webhook/thresholds/:id": { access: "operator", summary: "Remove a threshold", params: IdParams },
});

declare module "./contract.ts" {
  interface Routes extends RoutesOf<typeof thresholdApi> {}
}
