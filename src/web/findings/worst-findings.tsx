import type { ReactNode } from "react";
import { Link } from "react-router";
import { FOLLOWING_SLOWLY, useRoute } from "../api/queries.ts";
import { Card } from "../components/layout.tsx";
import { Loaded } from "../components/states.tsx";
import { formatCount } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";
import { FindingTable } from "./finding-table.tsx";

const SHOWN = 5;

export function WorstFindings({ slice }: { slice: Slice }): ReactNode {
  const findings = useRoute("GET /v1/findings", { query: { ...slice.query, limit: SHOWN } }, FOLLOWING_SLOWLY);
  const total = findings.data?.total ?? 0;
  const all = total > SHOWN && <Link to={slice.linkTo("/findings")}>All {formatCount(total)} findings</Link>;
  return (
    <Card title="What is going wrong" actions={all} flush>
      <Loaded query={findings}>
        {({ items }) =>
          items.length === 0 ? (
            <p className="card-body muted">No rule found anything in these turns.</p>
          ) : (
            <FindingTable findings={items} slice={slice} />
          )
        }
      </Loaded>
    </Card>
  );
}
