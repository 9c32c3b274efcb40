import { ChevronLeft, ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Usage, UsageDay } from "../../api/usage.ts";
import { MEASURES } from "../../model/usage.ts";
import { FOLLOWING, useRoute } from "../api/queries.ts";
import { CsvLink } from "../components/csv-link.tsx";
import { Card, Page } from "../components/layout.tsx";
import { Loaded, Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { formatCount, fullSentence } from "../lib/format.ts";
import { useUrlState } from "../lib/url.ts";
import { AllProjects } from "./all-projects.tsx";
import { AMOUNT_COLUMNS, formatAmount, titleOf } from "./amounts.ts";
import { EditQuota } from "./edit-quota.tsx";
import { monthOf } from "./month.ts";
import { UsageChart } from "./usage-chart.tsx";

const DAY_COLUMNS: Column<UsageDay>[] = [{ header: "Day", kind: "fill", cell: ({ day }) => day }, ...AMOUNT_COLUMNS];

const Today = ({ usage: { today, quota, reached } }: { usage: Usage }): ReactNode => (
  <>
    {reached.map(({ quota, message }) => (
      <Notice key={quota} tone="failed">
        {fullSentence(message)}
      </Notice>
    ))}
    {(quota.spans_per_second !== null || today.refused_exports > 0) && (
      <Notice tone={today.refused_exports > 0 ? "unknown" : "info"}>
        {quota.spans_per_second !== null && `The rate is ${formatCount(quota.spans_per_second)} spans a second. `}
        Exports refused today: {formatCount(today.refused_exports)}.
      </Notice>
    )}
    <div className="totals">
      {MEASURES.map((measure) => (
        <section key={measure} className="card total">
          <h2>{titleOf(measure)} today</h2>
          <strong>{formatAmount(measure, today[measure])}</strong>
          {quota[measure] !== null && <span className="muted">of {formatAmount(measure, quota[measure])} a day</span>}
        </section>
      ))}
    </div>
  </>
);

export function UsagePage(): ReactNode {
  const { params, linkWith } = useUrlState();
  const month = monthOf(params.month);
  const actions = (
    <>
      <Link className="button" aria-label="Earlier month" to={linkWith({ month: monthOf(month.id, -1).id })}>
        <ChevronLeft />
      </Link>
      <Link className="button" aria-label="Later month" to={linkWith({ month: monthOf(month.id, 1).id })}>
        <ChevronRight />
      </Link>
      <CsvLink route="GET /v1/usage" query={month.range} />
      <EditQuota />
    </>
  );
  return (
    <Page title="Usage" lead={`${month.name}, in UTC, of all agents`} actions={actions}>
      <Loaded query={useRoute("GET /v1/usage", { query: month.range }, FOLLOWING)}>
        {(usage) => (
          <>
            <Today usage={usage} />
            <div className="charts">
              {MEASURES.map((measure) => (
                <UsageChart key={measure} usage={usage} measure={measure} month={month} />
              ))}
            </div>
            <Card title="Each day" flush>
              <Table
                label="Each day"
                columns={DAY_COLUMNS}
                rows={usage.days.toReversed()}
                keyOf={({ day }) => day}
                empty={<p className="card-body muted">Nothing was used in this month.</p>}
              />
              <p className="card-note">
                What is sent again counts once. Model tokens are those of the service's own calls, such as replay and
                judges; your agents' tokens are in the overview.
              </p>
            </Card>
          </>
        )}
      </Loaded>
      <AllProjects month={month} />
    </Page>
  );
}
