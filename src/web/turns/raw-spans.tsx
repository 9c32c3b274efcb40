import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { InBatches } from "../components/batches.tsx";
import { Card } from "../components/layout.tsx";
import { Code } from "../components/text.tsx";
import { plural } from "../lib/format.ts";
import { PREFIX } from "../lib/project.ts";
import { attributesOf, type SpanRow } from "../lib/span-rows.ts";

export const DownloadTrace = ({ traceId }: { traceId: string }): ReactNode => (
  <a className="button small" href={`${PREFIX}/v1/traces/${traceId}`} download={`${traceId}.json`}>
    <Download /> The trace as OTLP/JSON
  </a>
);

export function RawSpans({ traceId, rows }: { traceId: string; rows: SpanRow[] }): ReactNode {
  return (
    <Card title={plural(rows.length, "span")} actions={<DownloadTrace traceId={traceId} />}>
      <InBatches items={rows} size={50}>
        {(shown) =>
          shown.map(({ span }, index) => (
            <details key={span.spanId} open={index === 0}>
              <summary>
                {span.name} <code className="muted">{span.spanId}</code>
              </summary>
              <Code value={{ ...span, attributes: attributesOf(span.attributes) }} name="span" />
            </details>
          ))
        }
      </InBatches>
    </Card>
  );
}
