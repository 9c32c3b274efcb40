// Every answer that a test gets is held against its route's contract.
import assert from "node:assert";
import { globSync } from "node:fs";
import { join } from "node:path";

const files = globSync(join(import.meta.dirname, "../../src/api/*.ts"));
const exported = (await Promise.all(files.map((file) => import(file)))).flatMap((module) => Object.values(module));

/** Paths with the fewest parameters first, as the router tries them. */
export const routes = exported
  .flatMap((value) => (value?.tag && value.routes ? Object.entries(value.routes) : []))
  .map(([name, route]) => ({ ...route, name, pattern: new RegExp(`^${name.replace(/:\w+/g, "[^/]+")}$`) }))
  .sort((a, b) => a.name.split(":").length - b.name.split(":").length);

/** Throws if the answer lacks a field, has one of another type, or has one that the contract does not name. */
export async function checkAnswer(method: string, response: Response) {
  const name = `${method} ${new URL(response.url).pathname}`;
  const route = routes.find(({ pattern }) => pattern.test(name));
  const isJson = response.headers.get("content-type")?.startsWith("application/json");
  if (!route?.response || route.media || !response.ok || !isJson) return response;
  const answer = await response.clone().json();
  const parsed = route.response.safeParse(answer);
  assert(parsed.success, `${name} breaks its contract: ${parsed.error}`);
  assert.deepStrictEqual({ [name]: answer }, { [name]: parsed.data });
  return response;
}
