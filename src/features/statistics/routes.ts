import { z } from "zod";
import { withExamples } from "../../analysis/error-examples.ts";
import { query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { agentFor } from "../../model/caller.ts";
import { Label, Time } from "../../model/fields.ts";
import { overview } from "./overview.ts";
import { toolStatistics } from "./tools.ts";

const FILTERS = {
  agent: Label.optional(),
  from: Time.optional().describe("Turns that started at this time or later"),
  to: Time.optional().describe("Turns that started before this time"),
  rollouts: z.stringbool().optional().describe("Count rollouts instead of production turns"),
};
const StatsQuery = query(FILTERS);
const ToolsQuery = query({
  ...FILTERS,
  examples: z.stringbool().default(true).describe("Whether each kind of error comes with real messages"),
});

export function statsRoutes(app: App, { store }: Context): void {
  const config = { access: "read" } as const;
  const tags = ["statistics"];

  const summary = "Outcomes, latency and errors by kind of each tool, most failures first";
  app.get(
    "/v1/stats/tools",
    { config, schema: { tags, summary, querystring: ToolsQuery } },
    async ({ query: { examples, ...query }, caller }) => {
      const filter = { ...query, agent: agentFor(caller, query.agent) };
      const tools = await toolStatistics(store.stats, filter);
      return { items: examples ? await withExamples(store.turns, tools, filter) : tools };
    },
  );

  const overTime = "Outcomes, latency and tokens of turns, in all and over time, with the changes of release";
  app.get(
    "/v1/stats/overview",
    { config, schema: { tags, summary: overTime, querystring: StatsQuery } },
    ({ query, caller }) => overview(store, { ...query, agent: agentFor(caller, query.agent) }),
  );
}
