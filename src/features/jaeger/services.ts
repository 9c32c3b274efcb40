import { posix } from "node:path";
import { indexedName } from "../../analysis/outline.ts";
import type { Dependency } from "../../api/jaeger.ts";
import type { OutlineStore, Period } from "../../storage/traces/outlines.ts";

const MAX_NAMES = 2000;
const SECTIONS_FOR_OPERATIONS = 20_000;

export const listServices = (outlines: OutlineStore, agent: string | null): Promise<string[]> =>
  outlines.services(agent, MAX_NAMES);

/** Grafana joins a name into the path as a file's, which makes `api` of `/api` and `a:/b` of `a://b`. */
const asPath = (name: string): string => posix.join("/", name, "/");

export async function listOperations(outlines: OutlineStore, asked: string, agent: string | null): Promise<string[]> {
  const service = indexedName(asked);
  const services = await listServices(outlines, agent);
  const meant = services.includes(service) ? service : services.find((name) => asPath(name) === asPath(service));
  const names = await outlines.operations(agent, meant ?? service, SECTIONS_FOR_OPERATIONS);
  return [...new Set(names)].slice(0, MAX_NAMES).sort();
}

/** How often a span of one service was the parent of a span of another. */
export async function listDependencies(
  outlines: OutlineStore,
  period: Period,
  agent: string | null,
): Promise<Dependency[]> {
  const edges = new Map<string, Dependency>();
  for (const { service: child, callers, count } of await outlines.called(agent, period)) {
    for (const [parent, parentAgent] of callers) {
      if (agent !== null && parentAgent !== agent) continue;
      const key = `${parent}\0${child}`;
      edges.set(key, { parent, child, callCount: (edges.get(key)?.callCount ?? 0) + count });
    }
  }
  return [...edges.values()];
}
