import type { ReactNode } from "react";
import { Link } from "react-router";
import { FOLLOWING, useMay, useRoute } from "../api/queries.ts";
import { PREFIX, PROJECT_FLAG } from "../lib/project.ts";
import { sdkSnippet } from "../lib/sdk-snippet.ts";
import { useUrlState } from "../lib/url.ts";
import { May } from "./access.tsx";
import { Card } from "./layout.tsx";
import { Empty, Loaded } from "./states.tsx";
import { Code } from "./text.tsx";

function Connect(): ReactNode {
  const { origin } = location;
  // Without a key, a sender is then refused, and does not fill `default`.
  const endpoint = origin + PREFIX;
  const ways = {
    OpenClaw: `spanwheel connect openclaw --url ${origin}${PROJECT_FLAG}`,
    "DeepSeek Harness": `spanwheel connect dsh --url ${origin}${PROJECT_FLAG}`,
    "Your own Node agent": sdkSnippet(endpoint),
    "Any framework that exports OpenTelemetry": `export OTEL_EXPORTER_OTLP_ENDPOINT=${endpoint}`,
    "No agent at hand? See these pages with scripted ones": "spanwheel demo --port 0 --grpc-port 0",
  };
  return (
    <div className="connect stack">
      <div>
        <h2>Connect an agent</h2>
        <p className="muted">No turn has arrived yet. This page fills as soon as one does.</p>
        <May call="POST /v1/imports/files">
          <Link to="/import">Or import the logs and traces that you already have</Link>
        </May>
      </div>
      {Object.entries(ways).map(([name, command]) => (
        <div key={name} className="field">
          <h3>{name}</h3>
          <Code value={command} name="command" />
        </div>
      ))}
      <p className="muted">
        In a clone, type <code>npm run spanwheel --</code> for <code>spanwheel</code>. An agent{" "}
        {PROJECT_FLAG ? "of this project" : "on another machine"} needs a{" "}
        {useMay()("POST /v1/keys") ? <Link to="/settings/keys">key</Link> : "key from an admin"}.
      </p>
    </div>
  );
}

/** For a page with nothing to show: how to connect an agent or, if one has reported, how to see more. */
export function NoTurns({ title }: { title: string }): ReactNode {
  const anyTurn = useRoute("GET /v1/trajectories", { query: { limit: 1 } }, FOLLOWING);
  const { range, ...filters } = useUrlState().params;
  const isFiltered = range !== "all" || Object.keys(filters).length > 0;
  return (
    <Card flush>
      <Loaded query={anyTurn}>
        {({ items }) =>
          items.length === 0 ? (
            <Connect />
          ) : (
            <Empty title={title}>{isFiltered && <Link to="?range=all">Show every agent, for all time</Link>}</Empty>
          )
        }
      </Loaded>
    </Card>
  );
}
