import { SCOPES } from "../../src/model/caller.ts";
import type { signIn } from "./operator.ts";
import { clientOf } from "./service.ts";

type Operator = Awaited<ReturnType<typeof signIn>>;

/** A signed-in person's client for a project. */
export const inProject = ({ url, headers }: Operator, name: string) =>
  clientOf(`${url}/projects/${name}`, undefined, headers);

/** Makes a project as an owner. Gives a client with a key of every scope, and as `owner` that person's client there. */
export async function makeProject(owner: Operator, name: string) {
  await owner.call("/v1/projects", { name });
  const there = inProject(owner, name);
  const { key, id } = await there.call("/v1/keys", { scopes: SCOPES });
  return { ...clientOf(owner.url, key), name, key, keyId: id as string, owner: there };
}
