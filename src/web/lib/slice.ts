import type { TurnFilter } from "../../api/turn-filter.ts";
import { isAttributeName, keyOfAttribute } from "../../model/own-attributes.ts";
import { boundsOf, carriedRange, type RangeName } from "./time.ts";
import { type UrlState, useUrlState, withParams } from "./url.ts";

type Filters = UrlState["params"];

/** Every filter on turns but the times and the attributes, with its label. */
const FILTER_LABELS: Record<Exclude<keyof typeof TurnFilter.shape, "from" | "to">, string> = {
  agent: "Agent",
  q: "Words",
  outcome: "Outcome",
  tool: "Tool",
  tool_outcome: "Tool call",
  kind: "Kind",
  rollouts: "Rollouts",
  release_id: "Release",
  error_kind: "Error",
  conversation_id: "Conversation",
  user_id: "User",
  model: "Model",
  prompt_hash: "Prompt version",
  trace_id: "Trace",
  run_id: "Run",
  environment: "Environment",
  finding: "Finding",
  reward: "Reward",
  missing: "Without",
};

const isNamed = (name: string): name is keyof typeof FILTER_LABELS => Object.hasOwn(FILTER_LABELS, name);

export function labelOf(name: string): string {
  if (isAttributeName(name)) return keyOfAttribute(name);
  return isNamed(name) ? FILTER_LABELS[name] : name;
}

/** A page's address holds other parameters too, which the API would refuse. */
export const filtersIn = (params: Filters): Filters =>
  Object.fromEntries(Object.entries(params).filter(([name]) => isNamed(name) || isAttributeName(name)));

/** The turns that some figures are about. */
export interface Slice {
  /** For the API. */
  query: Filters;
  /** Another page about the same turns. */
  linkTo(path: string, more?: Filters): string;
  /** The list of these turns, or of some of them. */
  turns(more?: Filters): string;
  narrowed(more: Filters): Slice;
}

export function sliceOf(params: Filters, usual: RangeName): Slice {
  const filters = filtersIn(params);
  const linkTo: Slice["linkTo"] = (path, more) =>
    withParams(path, { ...filters, ...carriedRange(params, usual), ...more });
  return {
    query: { ...filters, ...boundsOf(params, usual) },
    linkTo,
    turns: (more) => linkTo("/trajectories", more),
    narrowed: (more) => sliceOf({ ...params, ...more }, usual),
  };
}

/** By every filter in the address. */
export const useSlice = (usual: RangeName): Slice => sliceOf(useUrlState().params, usual);

/** By the agent and the time alone, for a page that shows no other filter. */
export function useAgentSlice(usual: RangeName): Slice {
  const { agent, range, from, to } = useUrlState().params;
  return sliceOf({ agent, range, from, to }, usual);
}
