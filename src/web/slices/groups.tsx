import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { BreakdownItem } from "../../api/slices.ts";
import { truncate } from "../../lib/text.ts";
import { groupFilter } from "../../model/group-filter.ts";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { IconButton } from "../components/icon-button.tsx";
import { Card } from "../components/layout.tsx";
import { Listing } from "../components/listing.tsx";
import type { Sorting } from "../components/sorting.tsx";
import { type Column, Table } from "../components/table.tsx";
import { labelOf, type Slice } from "../lib/slice.ts";
import { useUrlState } from "../lib/url.ts";
import { Comparison } from "./comparison.tsx";
import { figureColumns } from "./figure-columns.tsx";
import { GroupName, nameOfGroup } from "./group-name.tsx";
import { NO_PICKS, usePicks } from "./picks.ts";

const HEADER_LENGTH = 40;

interface Props {
  by: string;
  slice: Slice;
  sorting: Sorting;
}

/** The second tick may be far down the table. */
const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "nearest" });

function Picked({ by, slice, groups }: Pick<Props, "by" | "slice"> & { groups: BreakdownItem[] }): ReactNode {
  const [{ params, set }, { keys }] = [useUrlState(), usePicks()];
  const [a, b] = keys;
  if (a === undefined || b === undefined) return null;
  const nameOf = (key: string | null): string =>
    truncate(nameOfGroup(by, groups.find((one) => one.key === key) ?? { key }), HEADER_LENGTH);
  const close = (
    <IconButton label="Close the comparison" onClick={() => set({ ...NO_PICKS, cursor: params.cursor })}>
      <X />
    </IconButton>
  );
  return (
    <div key={JSON.stringify(keys)} ref={reveal} className="picked">
      <Card title="Comparison of B with A" actions={close} flush>
        <Comparison slice={slice} by={by} keys={[a, b]} headers={[`A: ${nameOf(a)}`, `B: ${nameOf(b)}`]} />
      </Card>
    </div>
  );
}

/** A slice's figures for each value of `by`, of which two can be ticked and compared. */
export function Groups({ by, slice, sorting }: Props): ReactNode {
  const [{ cursor }, { keys, toggle }] = [useUrlState().params, usePicks()];
  const query = { ...slice.query, by, ...sorting, cursor };
  const groups = useRoute("GET /v1/stats/breakdown", { query }, FOLLOWING_SLOWLY);
  const name = (group: BreakdownItem): ReactNode => (
    <span className="inline pick">
      <input
        type="checkbox"
        aria-label={`Compare ${nameOfGroup(by, group)}`}
        checked={keys.includes(group.key)}
        onChange={() => toggle(group.key)}
      />
      <GroupName by={by} group={group} slice={slice} />
    </span>
  );
  const columns: Column<BreakdownItem>[] = [
    { header: labelOf(by), kind: "fill", cell: name },
    ...figureColumns<BreakdownItem>(({ key }) => slice.narrowed(groupFilter(by, key))),
  ];
  const hint = keys.length === 1 ? "Tick another row to compare the two." : "Tick two rows to compare them.";
  return (
    <>
      <Picked by={by} slice={slice} groups={groups.data?.items ?? []} />
      <Listing query={groups} noun="row" hint={hint} empty="No turn matches">
        {(rows) => (
          <Table
            label={`Turns by ${labelOf(by)}`}
            columns={columns}
            rows={rows}
            keyOf={({ key }) => JSON.stringify(key)}
            sorting={sorting}
          />
        )}
      </Listing>
    </>
  );
}
