import type { ReactNode } from "react";
import { Link } from "react-router";
import type { ImportReport } from "../../api/datasets.ts";
import { FORMAT_TITLES, undatedText } from "../../api/import-text.ts";
import { Card } from "../components/layout.tsx";
import { Notice } from "../components/states.tsx";
import { type Column, Table } from "../components/table.tsx";
import { WorstFindings } from "../findings/worst-findings.tsx";
import { formatCount, plural } from "../lib/format.ts";
import { sliceOf } from "../lib/slice.ts";

const SHOWN_PROBLEMS = 50;

const READ: Column<ImportReport["read"][number]>[] = [
  { header: "Source", kind: "fill", cell: ({ format }) => FORMAT_TITLES[format] },
  { header: "Files", kind: "number", cell: ({ sources }) => formatCount(sources) },
  { header: "Spans", kind: "number", cell: ({ spans }) => formatCount(spans) },
  { header: "New spans", kind: "number", cell: ({ new_spans }) => formatCount(new_spans) },
  { header: "New turns", kind: "number", cell: ({ new_turns }) => (new_turns === null ? "–" : formatCount(new_turns)) },
];

const PROBLEMS: Column<ImportReport["problems"][number]>[] = [
  { header: "File", cell: ({ path, line }) => (line === null ? path : `${path}:${line}`) },
  { header: "Why", kind: "prose", cell: ({ message }) => message },
];

export function Imported({ report, agent }: { report: ImportReport; agent?: string }): ReactNode {
  const { read, skipped, problems, problem_count, undated, last_at } = report;
  const slice = sliceOf({ agent, range: "all" }, "all");
  const added = read.reduce((sum, { new_spans }) => sum + new_spans, 0);
  const shown = problems.slice(0, SHOWN_PROBLEMS);
  const unlisted = problem_count - shown.length;
  return (
    <>
      <Notice tone={problem_count > 0 ? "unknown" : "ok"}>
        {added > 0 ? `Stored ${plural(added, "new span")}.` : "Nothing new was stored."}{" "}
        {last_at && <Link to={slice.linkTo("/")}>See the overview</Link>}
      </Notice>
      {read.length + skipped.length > 0 && (
        <Card title="Read" flush>
          <Table label="Read" columns={READ} rows={read} keyOf={({ format }) => format} />
          {undated > 0 && <p className="card-body muted">{undatedText(undated)}</p>}
          {skipped.map(({ reason, count, first_path }) => (
            <p key={reason} className="card-body muted">
              Skipped {reason}: {formatCount(count)} (first in {first_path})
            </p>
          ))}
        </Card>
      )}
      {problem_count > 0 && (
        <Card title="Not read" flush>
          <Table label="Not read" columns={PROBLEMS} rows={shown} keyOf={(problem) => shown.indexOf(problem)} />
          {unlisted > 0 && <p className="card-body muted">And {formatCount(unlisted)} more.</p>}
        </Card>
      )}
      {last_at && <WorstFindings slice={slice} />}
    </>
  );
}
