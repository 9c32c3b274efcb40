import { type ReactNode, useState } from "react";
import type { DIMENSIONS } from "../../api/turn-filter.ts";
import { ATTRIBUTE_PREFIX } from "../../model/own-attributes.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { type Choices, Form, Options, type Values } from "../components/form.tsx";
import { Card, Page } from "../components/layout.tsx";
import { useSorting } from "../components/sorting.tsx";
import { TimeRange } from "../components/time-range.tsx";
import { labelOf, type Slice, useSlice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { AttributeKey, typedAttribute, useAttributeChoices } from "../turns/attribute-key.tsx";
import { TurnFilters } from "../turns/turn-filters.tsx";
import { Groups } from "./groups.tsx";
import { NO_PICKS } from "./picks.ts";

const GROUPINGS: (typeof DIMENSIONS)[number][] = [
  "model",
  "user_id",
  "prompt_hash",
  "release_id",
  "environment",
  "finding",
  "reward",
  "outcome",
  "agent",
  "kind",
  "conversation_id",
];

function GroupBy({ by, slice, choose }: { by: string; slice: Slice; choose(by: string): void }): ReactNode {
  const known: Choices = [...GROUPINGS.map((name) => [name, labelOf(name)] as const), ...useAttributeChoices(slice)];
  const typed: Choices = known.some(([name]) => name === by) ? [] : [[by, `Attribute ${labelOf(by)}`]];
  return (
    <label className="inline group-by">
      Group by
      <select value={by} onChange={({ target }) => choose(target.value)}>
        <Options of={[...typed, ...known]} />
      </select>
    </label>
  );
}

export function BreakdownPage(): ReactNode {
  const [{ params, set }, slice, sorting] = [useUrlState(), useSlice("7d"), useSorting("turns")];
  const { by = "model" } = params;
  const [isTyping, setTyping] = useState(false);
  function choose(name: string): void {
    setTyping(name === ATTRIBUTE_PREFIX);
    if (name !== ATTRIBUTE_PREFIX) set({ by: name, ...NO_PICKS });
  }
  const actions = (
    <>
      <GroupBy by={isTyping ? ATTRIBUTE_PREFIX : by} slice={slice} choose={choose} />
      <TimeRange usual="7d" />
      <CsvLink route="GET /v1/stats/breakdown" query={{ ...slice.query, by, ...sorting }} />
    </>
  );
  const lead = by === "finding" ? "A turn counts once for each of its findings." : "Each number leads to its turns.";
  return (
    <Page title="Breakdown" lead={lead} actions={actions}>
      {isTyping && (
        <div className="narrow">
          <Card title="Group by an attribute">
            <Form
              submit="Group"
              action={async (values: Values) => choose(typedAttribute(values))}
              onCancel={() => setTyping(false)}
            >
              <AttributeKey />
            </Form>
          </Card>
        </div>
      )}
      <TurnFilters slice={slice} />
      {/* The rows of one grouping must not stand in for those of the next. */}
      <Groups key={by} by={by} slice={slice} sorting={sorting} />
    </Page>
  );
}
