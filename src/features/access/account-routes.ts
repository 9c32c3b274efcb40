import { z } from "zod";
import { IdParams, KeyCursor, Limit, query } from "../../api/parameters.ts";
import type { App, Context } from "../../app/context.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor } from "../../model/caller.ts";
import { Label } from "../../model/fields.ts";
import { TypedName } from "../../model/operator-names.ts";
import { clientOf } from "./client.ts";
import { createKey, KeyRequest } from "./keys.ts";
import { createOperator, NewOperator, Password, removeOperator, requireOperator } from "./operators.ts";
import { hashPassword } from "./passwords.ts";
import { checkPassword } from "./sign-in.ts";

const PasswordChange = z.strictObject({ current: z.string().max(1024), password: Password });
const AuditQuery = query({
  agent: Label.optional().describe("Its entries, and those that apply to all agents"),
  action: Label.optional(),
  limit: Limit,
  cursor: KeyCursor,
});

export function accountRoutes(app: App, { store }: Context): void {
  const tags = ["accounts"];
  const config = { access: "operator" } as const;

  app.get("/v1/keys", { config, schema: { tags, summary: "List keys" } }, async () => ({
    items: await store.keys.list(),
  }));

  app.post(
    "/v1/keys",
    { config, schema: { tags, summary: "Make a key, which is shown once", body: KeyRequest } },
    async ({ body, caller }, reply) => reply.code(201).send(await createKey(store.keys, body, caller.name)),
  );

  app.delete(
    "/v1/keys/:id",
    { config, schema: { tags, summary: "Revoke a key", params: IdParams } },
    async ({ params, caller }, reply) => {
      if (!(await store.keys.revoke(params.id, caller.name))) throw new Refusal("not_found", "there is no such key");
      return reply.code(204).send();
    },
  );

  app.get("/v1/operators", { config, schema: { tags, summary: "List operators" } }, async () => ({
    items: await store.operators.list(),
  }));

  app.post(
    "/v1/operators",
    { config, schema: { tags, summary: "Add an operator", body: NewOperator } },
    async ({ body, caller }, reply) =>
      reply.code(201).send(await createOperator(store.operators, body, { actor: caller.name })),
  );

  const removing = { tags, summary: "Remove another operator", params: z.object({ name: TypedName }) };
  app.delete("/v1/operators/:name", { config, schema: removing }, async ({ params, caller }, reply) => {
    await removeOperator(store.operators, await requireOperator(store.operators, params.name), { actor: caller.name });
    return reply.code(204).send();
  });

  const changing = { tags, summary: "Change your password, which ends all your sign-ins", body: PasswordChange };
  app.post("/v1/session/password", { config, schema: changing }, async (request, reply) => {
    const { body, caller } = request;
    await checkPassword(store, caller.name, body.current, clientOf(request));
    await store.operators.setPassword(caller.name, await hashPassword(body.password), { actor: caller.name });
    return reply.code(204).send();
  });

  const auditing = { tags, summary: "Who did what and when, newest first", querystring: AuditQuery };
  app.get(
    "/v1/audit",
    { config: { access: "read" }, schema: auditing },
    async ({ query: { agent, action, limit, cursor }, caller }) => {
      const items = await store.audit.list({
        agent: agentFor(caller, agent),
        isConfined: caller.agent !== null,
        action,
        before: cursor,
        limit,
      });
      return { items, next_cursor: items.length === limit ? String(items.at(-1)?.id) : null };
    },
  );
}
