import { z } from "zod";
import { agentFor } from "../../access/gate.ts";
import { Label, Time } from "../../domain/fields.ts";
import { overview } from "../../trajectories/overview.ts";
import { toolStatistics } from "../../trajectories/statistics.ts";
import type { App, Context } from "../context.ts";
import { query } from "./fields.ts";

const StatsQuery = query({
  agent: Label.optional(),
  from: Time.optional().describe("Turns that started at this time or later"),
  to: Time.optional().describe("Turns that started before this time"),
  rollouts: z.stringbool().optional().describe("Count rollouts instead of production turns"),
});

export function statsRoutes(app: App, { store }: Context): void {
  const config = { access: "read" } as const;
  const tags = ["statistics"];

  const summary = "Outcomes, latency and commonest errors of each tool, most failures first";
  app.get(
    "/v1/stats/tools",
    { config, schema: { tags, summary, querystring: StatsQuery } },
    async ({ query, caller }) => ({
      items: await toolStatistics(store.stats, { ...query, agent: agentFor(caller, query.agent) }),
    }),
  );

  const overTime = "Outcomes, latency and tokens of turns, in all and over time, with the changes of release";
  app.get(
    "/v1/stats/overview",
    { config, schema: { tags, summary: overTime, querystring: StatsQuery } },
    ({ query, caller }) => overview(store, { ...query, agent: agentFor(caller, query.agent) }),
  );
}
