import { createHash } from "node:crypto";
import { isObject } from "../lib/json.ts";
import type { EndpointModel, HostModel, ReleaseContent } from "./release-content.ts";

export type * from "./release-content.ts";

/** The provider id under which the apply plugin offers an endpoint's model to the host. */
export const ENDPOINT_PROVIDER = "spanwheel";

export const providerOf = (model: HostModel | EndpointModel): string =>
  "provider" in model ? model.provider : ENDPOINT_PROVIDER;

/** JSON with every object's keys in order, so that equal values are equal text. */
export const canonicalJson = (value: unknown): string =>
  JSON.stringify(value, (_key, item: unknown) =>
    isObject(item) ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );

/** Installed plugins check this recipe, so any change to it needs a new prefix. */
export function releaseDigest({ agent, prompt, model, lessons_digest }: ReleaseContent): string {
  const content = canonicalJson({ agent, prompt, model, lessons_digest });
  return `v1:${createHash("sha256").update(`spanwheel release v1\n${content}`).digest("hex")}`;
}

export const RELEASE_START = "<!-- spanwheel:release ";
export const RELEASE_END = "<!-- /spanwheel:release -->";

/** A prompt as it is injected. The digest in it is how a recorder learns which release a turn really ran. */
export const releaseBlock = (digest: string, text: string): string =>
  `${RELEASE_START}${digest} -->\n${text}\n${RELEASE_END}`;

/** The last marker counts: a release is appended, after any workspace file that quotes an older one. */
export const digestInPrompt = (systemPrompt: string): string | undefined =>
  systemPrompt.includes("<!--")
    ? [...systemPrompt.matchAll(/<!-- spanwheel:release (v\d+:[0-9a-f]{64}) -->/g)].at(-1)?.[1]
    : undefined;
