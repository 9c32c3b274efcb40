// The pages that some roles have no use for.
import { matchPath } from "react-router";
import type { Name } from "../../api/client.ts";
import { useMay } from "./queries.ts";

/** Each with the route that it cannot do without. The menu, tabs, links and the page itself follow that route's role. */
const CALLS: Record<string, Name> = {
  "/import": "POST /v1/imports/files",
  "/memories": "GET /v1/agents/:agent/memories",
  "/trajectories/:id/try": "POST /v1/trajectories/:id/try",
  "/settings/keys": "GET /v1/keys",
  "/settings/webhook": "GET /v1/webhook",
  "/settings/operators": "GET /v1/operators",
  "/settings/projects": "GET /v1/projects",
  "/settings/password": "POST /v1/session/password",
};

export function useMayOpen(): (path: string) => boolean {
  const may = useMay();
  return (path) => Object.entries(CALLS).every(([page, route]) => may(route) || !matchPath(page, path));
}
