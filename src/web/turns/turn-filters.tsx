import type { ReactNode } from "react";
import { TURN_KINDS } from "../../model/attributes.ts";
import { OUTCOMES } from "../../model/outcome.ts";
import { useRoute } from "../api/queries.ts";
import { Filter, FilterChip, SearchBox } from "../components/filters.tsx";
import { type Choices, choicesOf } from "../components/form.tsx";
import { shortHash } from "../lib/format.ts";
import { filtersIn, labelOf, type Slice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { AddFilter, FIXED_VALUES } from "./add-filter.tsx";

/** Filters with a control of their own, here or elsewhere on the page. */
const CONTROLS = ["agent", "q", "outcome", "tool", "tool_outcome", "kind", "release_id"];

function Chip({ name, value }: { name: string; value: string }): ReactNode {
  const { agent } = useUrlState().params;
  // The id of a tool's error or of a question tells a reader nothing.
  const enabled = name === "finding" && value.includes(":");
  const found = useRoute(
    "GET /v1/findings",
    { query: { agent, finding: value, limit: 1 } },
    { enabled, staleTime: 60_000 },
  );
  const shown = found.data?.items[0]?.title ?? FIXED_VALUES[name]?.find(([one]) => one === value)?.[1];
  return <FilterChip name={name} label={labelOf(name)} shown={name === "prompt_hash" ? shortHash(value) : shown} />;
}

/** The filters in force, so that each can be seen and taken off. */
export const FilterChips = ({ except }: { except: string[] }): ReactNode =>
  Object.entries(filtersIn(useUrlState().params)).map(
    ([name, value = ""]) => !except.includes(name) && <Chip key={name} name={name} value={value} />,
  );

const outcomesOf = (subject: string): Choices => OUTCOMES.map((outcome) => [outcome, `${subject} ${outcome}`]);

export function TurnFilters({ slice }: { slice: Slice }): ReactNode {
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
      <AddFilter slice={slice} />
      <FilterChips except={CONTROLS} />
    </search>
  );
}
