import { agentFor } from "../../access/gate.ts";
import { Label } from "../../domain/fields.ts";
import { differenceOf } from "../../memory/sets.ts";
import { requireRelease } from "../../releases/view.ts";
import type { App, Context } from "../context.ts";
import { AgentParams, query } from "./fields.ts";

const ReleaseId = Label.optional().describe("A release's id; left out for the agent without a release");

export function lessonChangeRoutes(app: App, { store: { releases, lessons } }: Context): void {
  const schema = {
    tags: ["memory"],
    summary: "The lessons that a move from one release to another adds and removes",
    params: AgentParams,
    querystring: query({ from: ReleaseId, to: ReleaseId }),
  };
  app.get("/v1/agents/:agent/lessons/changes", { config: { access: "read" }, schema }, async (request) => {
    const agent = agentFor(request.caller, request.params.agent);
    const digestOf = async (id: string | undefined): Promise<string | null> =>
      id === undefined ? null : (await requireRelease(releases, id, agent)).lessons_digest;
    return differenceOf(lessons, await digestOf(request.query.from), await digestOf(request.query.to));
  });
}
