// With content off the service drops what the agent sends all the same.
import type { ApiKey } from "../../../api/access.ts";
import { Refusal } from "../../../lib/errors.ts";
import { type ContentPolicy, policyOf } from "../../../model/content-policy.ts";
import type { Change } from "../changes.ts";
import { PROBE_MS } from "../connect-notes.ts";
import type { Keys } from "../plugin-keys.ts";
import type { Receipt } from "./home.ts";

export const policiesOf = async (keys: Keys): Promise<ContentPolicy[]> =>
  (await keys.read((api) => api.call("GET /v1/content-policies")))?.items ?? [];

const setting = (keys: Keys, { agent, ...body }: ContentPolicy): Change => ({
  what: `have ${keys.place} ${body.content} the content of ${agent}`,
  make: () => keys.write((api) => api.call("PUT /v1/content-policies/:agent", { params: { agent }, body })),
});

/** A policy that names no service would also hold for other agents' spans while their turns are unfinished. */
export async function planDropping(
  keys: Keys,
  agent: string,
  services: string[],
): Promise<{ changes: Change[]; before: Receipt["policy"] }> {
  const present = policyOf(await policiesOf(keys), agent);
  const isOwn = present.agent === agent;
  if (isOwn && present.content === "drop") return { changes: [], before: undefined };
  const policy: ContentPolicy = { ...present, agent, content: "drop", services: isOwn ? present.services : services };
  return { changes: [setting(keys, policy)], before: isOwn ? "keep" : "none" };
}

/** Puts the policy back, unless a key besides `own` can send as this agent: that home may count on it. */
export async function planKeeping(
  keys: Keys,
  receipt: Receipt | undefined,
  own: ApiKey | undefined,
): Promise<Change[]> {
  if (!receipt?.policy) return [];
  const [{ agent }, policies] = [receipt, await policiesOf(keys)];
  const present = policyOf(policies, agent);
  const all = (await keys.read((api) => api.call("GET /v1/keys")))?.items ?? [];
  const isShared = all.some((key) => key.agent === agent && key.revoked_at === null && key.id !== own?.id);
  if (isShared || present.agent !== agent || present.content !== "drop") return [];
  const inherited = policyOf(
    policies.filter((policy) => policy !== present),
    agent,
  );
  const masks = ({ mask_secrets, mask_personal, mask_patterns }: ContentPolicy): string =>
    JSON.stringify([mask_secrets, mask_personal, mask_patterns]);
  if (receipt.policy === "keep" || masks(present) !== masks(inherited))
    return [setting(keys, { ...present, content: receipt.policy === "keep" ? "keep" : inherited.content })];
  const make = (): Promise<void> =>
    keys.write((api) => api.call("DELETE /v1/content-policies/:agent", { params: { agent } }));
  return [{ what: `remove the content policy of ${agent}`, make }];
}

export const cannotDrop = (title: string, agent: string, why: string): Refusal =>
  new Refusal(
    "invalid",
    `${title} sends some content even with its own switch off, so the service has to drop it, but ${why}. ` +
      `Sign in to the service with --url and --operator, or name its folder with --data. ` +
      `Or run \`spanwheel content set ${agent} --drop\` on its host, and connect with --content.`,
  );

/** Whether the service that answers knows the key, and so reads the policies that lie beside it. */
export async function isKnownAt(url: string, key: string): Promise<boolean | undefined> {
  const response = await fetch(`${url}/v1/keys`, {
    headers: { authorization: `Bearer ${key}` },
    signal: AbortSignal.timeout(PROBE_MS),
  }).catch(() => undefined);
  await response?.body?.cancel();
  // The route is for operators: it forbids every key that it knows, and asks who is there of any other.
  return response && response.status === 403;
}
