import { ExternalLink } from "lucide-react";
import type { ReactNode } from "react";
import { useSettings } from "../api/queries.ts";
import { withParams } from "../lib/url.ts";

const DATA_SOURCE = { type: "jaeger", uid: "spanwheel" };

function grafanaLink(base: string, traceId: string): string {
  const pane = { datasource: DATA_SOURCE.uid, queries: [{ refId: "A", datasource: DATA_SOURCE, query: traceId }] };
  return withParams(`${base}/explore`, { schemaVersion: 1, panes: JSON.stringify({ trace: pane }) });
}

export function TraceLinks({ traceId }: { traceId: string }): ReactNode {
  const { jaeger_url, grafana_url } = useSettings() ?? {};
  const links = {
    Jaeger: jaeger_url && `${jaeger_url}/trace/${traceId}`,
    Grafana: grafana_url && grafanaLink(grafana_url, traceId),
  };
  return Object.entries(links).map(
    ([name, href]) =>
      href && (
        <a key={name} className="button" href={href} target="_blank" rel="noreferrer">
          {name} <ExternalLink />
        </a>
      ),
  );
}
