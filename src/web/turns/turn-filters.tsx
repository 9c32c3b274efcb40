import type { ReactNode } from "react";
import type { TurnFilter } from "../../api/turn-filter.ts";
import { TURN_KINDS } from "../../model/attributes.ts";
import { OUTCOMES } from "../../model/outcome.ts";
import { useRoute } from "../api/queries.ts";
import { Filter, FilterChip, SearchBox } from "../components/filters.tsx";
import { type Choices, choicesOf } from "../components/form.tsx";
import { useUrlState } from "../lib/url.ts";

/** Filters with a control of their own, here or elsewhere on the page. */
const CONTROLS = [
  "agent",
  "q",
  "outcome",
  "tool",
  "tool_outcome",
  "kind",
  "rollouts",
  "release_id",
  "from",
  "to",
] as const;

/** All other filters, which a link sets, by their labels. */
const CHIPS: Record<Exclude<keyof typeof TurnFilter.shape, (typeof CONTROLS)[number]>, string> = {
  error_kind: "Error",
  conversation_id: "Conversation",
  user_id: "User",
  model: "Model",
  prompt_hash: "Prompt",
  trace_id: "Trace",
  run_id: "Run",
  environment: "Environment",
  finding: "Finding",
  reward: "Reward",
  missing: "Without",
};

/** The parameters of the page that are the API's own. A link may carry others, which the API would refuse. */
export const PARAMETERS = [...CONTROLS, ...Object.keys(CHIPS), "limit", "cursor"];

const outcomesOf = (subject: string): Choices => OUTCOMES.map((outcome) => [outcome, `${subject} ${outcome}`]);

export function TurnFilters(): ReactNode {
  const { params } = useUrlState();
  const { agent } = params;
  const tools = useRoute("GET /v1/stats/tools", { query: { agent, examples: false } }).data?.items;
  const changes =
    useRoute("GET /v1/stats/overview", { query: { agent, from: "1970-01-01" } }).data?.release_changes ?? [];
  const shipped: Choices = [
    ...new Map(
      changes.toReversed().flatMap(({ agent, release_id: id }): Choices => (id ? [[id, `${id} of ${agent}`]] : [])),
    ),
  ];
  return (
    <search className="row filters">
      <SearchBox label="Search messages, arguments and results" />
      <Filter name="outcome" label="Turn outcome" any="Any outcome" choices={outcomesOf("Turn")} />
      <Filter name="tool" label="Tool" any="Any tool" choices={choicesOf(tools?.map(({ name }) => name).sort())} />
      <Filter name="tool_outcome" label="Tool call outcome" any="Any tool call" choices={outcomesOf("A call")} />
      <Filter name="kind" label="Kind of turn" any="No rollouts" choices={choicesOf(TURN_KINDS)} />
      {(shipped.length > 0 || params.release_id) && (
        <Filter name="release_id" label="Release" any="Any release" choices={shipped} />
      )}
      {Object.entries(CHIPS).map(([name, label]) => (
        <FilterChip key={name} name={name} label={label} />
      ))}
    </search>
  );
}
