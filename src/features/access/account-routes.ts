import { accessApi } from "../../api/access.ts";
import { type App, serve } from "../../api/server.ts";
import { Refusal } from "../../lib/errors.ts";
import { agentFor, type Caller, operatorOf } from "../../model/caller.ts";
import type { Context } from "../feature.ts";
import type { Authority } from "./authority.ts";
import { addressOf } from "./client-address.ts";
import type { AccessStores } from "./gate.ts";
import { checkPassword } from "./sign-in.ts";

/** A command on the data folder passes the gate. It may manage keys, and `operatorOf` keeps it from the operators. */
export function accountRoutes(app: App, { store }: Context<AccessStores>): void {
  const { keys, operators, project } = store;
  const by = (caller: Caller): Authority => ({ actor: operatorOf(caller).name, project, log: store.audit });
  serve(app, accessApi, {
    "GET /v1/keys": async ({ query }) => ({ items: await keys.list(query.hash) }),
    "POST /v1/keys": ({ body, caller }) => keys.create(body, caller.name),
    "DELETE /v1/keys/:id": async ({ params, caller }) => {
      if (!(await keys.revoke(params.id, caller.name))) throw new Refusal("not_found", `there is no key ${params.id}`);
    },
    "GET /v1/operators": async () => ({ items: await operators.list(project) }),
    "POST /v1/operators": ({ body, caller }) => operators.add(body, by(caller)),
    "PUT /v1/operators/:name/role": async ({ params, body, caller }) =>
      operators.setRole(await operators.require(params.name), body.role, by(caller)),
    "DELETE /v1/operators/:name": async ({ params, query, caller }) =>
      operators.remove(await operators.require(params.name), by(caller), query),
    "POST /v1/operators/:name/password": async (request) => {
      const { params, body, caller } = request;
      await checkPassword(store, operatorOf(caller).name, body.current, addressOf(request));
      await operators.setPassword(await operators.require(params.name), body.password, by(caller));
    },
    "GET /v1/audit": async ({ query: { agent, action, limit, cursor }, caller }) => {
      const visible = { agent: agentFor(caller, agent), isConfined: caller.agent !== null };
      const items = await store.audit.list({ ...visible, action, before: cursor, limit });
      return { items, next_cursor: items.length === limit ? String(items.at(-1)?.id) : null };
    },
  });
}
