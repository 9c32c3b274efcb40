import { z } from "zod";
import { AgentParams } from "../../api/parameters.ts";
import { unlessChanged, withVersion } from "../../api/versions.ts";
import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { maySee, refuseBound } from "../../model/caller.ts";
import { EVERY_AGENT, PolicySettings } from "../../model/content-policy.ts";
import { AgentName } from "../../model/fields.ts";
import { applyPolicies } from "./apply.ts";
import { eraseSubject, Subject } from "./erasure.ts";
import { Retention, readRetention, saveRetention, viewRetention } from "./retention.ts";

const tags = ["data"];
const [read, manage] = [{ access: "read" }, { access: "manage" }] as const;
const dryRun = { dry_run: z.boolean().default(false).describe("Answers as it would, and changes nothing") };

/** A trace or a service can be shared between agents, so no key that is bound to one may change anything here. */
export function privacyRoutes(app: App, { store }: Context): void {
  const policies = (): Promise<unknown> => store.policies.list();
  app.get(
    "/v1/content-policies",
    { config: read, schema: { tags, summary: "Whose content is dropped or masked at ingest" } },
    async ({ caller }, reply) => ({
      items: withVersion(reply, await store.policies.list()).filter(
        ({ agent }) => agent === EVERY_AGENT || maySee(caller.agent, agent),
      ),
    }),
  );

  const setting = {
    tags,
    summary: "Set an agent's content policy; * is every agent without one",
    params: AgentParams,
    body: PolicySettings,
  };
  app.put("/v1/content-policies/:agent", { config: manage, schema: setting }, ({ caller, params, body }, reply) => {
    refuseBound(caller);
    return unlessChanged(reply, policies, () => store.policies.set({ ...params, ...body }, caller.name));
  });

  app.delete(
    "/v1/content-policies/:agent",
    { config: manage, schema: { tags, summary: "Remove an agent's content policy", params: AgentParams } },
    async ({ caller, params }, reply) => {
      refuseBound(caller);
      if (!(await store.policies.remove(params.agent, caller.name)))
        throw new Refusal("not_found", "this agent has no content policy");
      return reply.code(204).send();
    },
  );

  const applying = {
    tags,
    summary: "Apply the content policies to what is already stored",
    body: z.strictObject({ agent: AgentName.optional().describe("To this agent's data alone"), ...dryRun }),
  };
  app.post("/v1/screenings", { config: manage, schema: applying }, ({ caller, body: { agent, dry_run }, log }) => {
    refuseBound(caller);
    return applyPolicies(store, { agent, dryRun: dry_run, actor: caller.name, log });
  });

  app.get(
    "/v1/retention",
    { config: read, schema: { tags, summary: "How long traces are kept" } },
    async ({ caller }, reply) => {
      refuseBound(caller);
      return viewRetention(store, withVersion(reply, await readRetention(store)));
    },
  );

  const retaining = {
    tags,
    summary: "Set how long traces are kept; older ones go in the background",
    body: Retention.extend(dryRun),
  };
  app.put(
    "/v1/retention",
    { config: manage, schema: retaining },
    async ({ caller, body: { dry_run, days } }, reply) => {
      refuseBound(caller);
      const view = await viewRetention(store, { days });
      if (!dry_run)
        await unlessChanged(
          reply,
          () => readRetention(store),
          () => saveRetention(store, { days }, caller.name),
        );
      return view;
    },
  );

  // The subject is in the body, since addresses end up in logs.
  const erasing = {
    tags,
    summary: "Erase a trace, a conversation or a user",
    body: Subject.safeExtend({
      ...dryRun,
      rewrite_files: z.boolean().optional().describe("False leaves old copies in SQLite's files to a later erasure"),
    }),
  };
  app.post(
    "/v1/erasures",
    { config: manage, schema: erasing },
    ({ caller, body: { dry_run, rewrite_files, ...subject }, log }) => {
      refuseBound(caller);
      return eraseSubject(store, subject, { actor: caller.name, dryRun: dry_run, rewriteFiles: rewrite_files, log });
    },
  );
}
