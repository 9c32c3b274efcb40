import { type ReactNode, useState } from "react";
import type { UsageOfProject } from "../../api/usage.ts";
import { projectPrefix } from "../../model/projects.ts";
import { useMay, useRoute, useSession } from "../api/queries.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { AMOUNT_COLUMNS } from "./amounts.ts";
import type { Month } from "./month.ts";

const ROUTE = "GET /v1/usage/projects";
/** Each one's store is opened for this, so more are read only when asked for. */
const SHOWN_AT_ONCE = 10;

function Totals({ month }: { month: Month }): ReactNode {
  const name: Column<UsageOfProject> = {
    header: "Project",
    kind: "fill",
    cell: ({ project }) => <a href={`${projectPrefix(project)}/usage?month=${month.id}`}>{project}</a>,
  };
  return (
    <Loaded query={useRoute(ROUTE, { query: month.range }, { staleTime: 60_000 })}>
      {({ items }) => (
        <Table<UsageOfProject>
          label="All projects"
          columns={[name, ...AMOUNT_COLUMNS]}
          rows={items}
          keyOf={({ project }) => project}
        />
      )}
    </Loaded>
  );
}

/** For an owner who has more than one. */
export function AllProjects({ month }: { month: Month }): ReactNode {
  const [may, length] = [useMay(), useSession().data?.projects.length ?? 0];
  const [isAsked, setAsked] = useState(false);
  if (!may(ROUTE) || length < 2) return null;
  return (
    <Card title={`All projects in ${month.name}`} actions={<CsvLink route={ROUTE} query={month.range} />} flush>
      {isAsked || length <= SHOWN_AT_ONCE ? (
        <Totals month={month} />
      ) : (
        <div className="card-body">
          <button type="button" className="button" onClick={() => setAsked(true)}>
            Read all {length} projects
          </button>
        </div>
      )}
    </Card>
  );
}
