import { randomUUID } from "node:crypto";
import type { KeyRequest } from "../../src/api/access.ts";
import type { Store } from "../../src/app/index.ts";
import { clientOf } from "./service.ts";

export const PASSWORD = "a long test password";

/** A key, as `spanwheel key create` makes it. Unlike the route, this needs no operator. */
export const makeKey = (store: Store, request: KeyRequest) => store.keys.create(request);

/** Adds an operator to the store and signs in to the service at `url`. */
export async function signedInOperator(url: string, store: Store, name = `operator-${randomUUID().slice(0, 8)}`) {
  await store.operators.add({ name, password: PASSWORD }, { actor: "cli:test" });
  return signIn(url, name, PASSWORD);
}

export async function signIn(url: string, name: string, password: string) {
  const response = await clientOf(url).post("/v1/session", { name, password });
  const headers = {
    cookie: response.headers.getSetCookie()[0].split(";")[0],
    "x-csrf-token": (await response.json()).csrf_token,
  };
  const client = clientOf(url, undefined, headers);
  const agentPath = (agent: string) => `/v1/agents/${encodeURIComponent(agent)}`;
  return {
    ...client,
    name,
    headers,
    propose: (agent: string, proposal: object) => client.call(`${agentPath(agent)}/releases`, proposal),
    /** Approves whatever the concerns are. */
    async approve({ id }: { id: string }) {
      const { digest, concerns, generation } = await client.get(`/v1/releases/${id}`);
      return client.call(`/v1/releases/${id}/approve`, {
        digest,
        acknowledge: concerns,
        reason: "a test",
        expected_generation: generation,
      });
    },
    async rollback(agent: string, to?: string | null) {
      const { generation } = await client.call(`${agentPath(agent)}/rollback`, { to, dry_run: true });
      return client.call(`${agentPath(agent)}/rollback`, { to, expected_generation: generation });
    },
  };
}
