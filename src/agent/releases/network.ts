import { causeOf, type Declined, declined } from "../../model/declined.ts";
import { keyFor } from "../../model/endpoints.ts";
import type { EndpointModel } from "../../model/release.ts";
import { isListing, otherWeights } from "../../model/weights.ts";
import { requestAnswer, type TaggedAnswer } from "../release-reader.ts";
import type { Settings } from "./settings.ts";

const TIMEOUT_MS = 10_000;
const KEY_HEADERS: Record<string, string> = {
  "anthropic-messages": "x-api-key",
  "google-generative-ai": "x-goog-api-key",
};

export type Fetch = typeof globalThis.fetch;

/** Every request of an apply plugin is made in this file. A redirect is never followed, so a key goes nowhere else. */
export const askService = (fetch: Fetch, settings: Settings, known?: TaggedAnswer): Promise<TaggedAnswer | Declined> =>
  requestAnswer({ ...settings, fetch }, TIMEOUT_MS, known);

/** Says why the endpoint cannot take a turn. Not every server lists its models, so a 404 is a sign of life, unless weights are named. */
export async function probe(
  fetch: Fetch,
  model: EndpointModel,
  settings: Pick<Settings, "modelKeys">,
): Promise<Declined | undefined> {
  const { base_url, api } = model;
  const [key, header] = [keyFor(settings, base_url), KEY_HEADERS[api]];
  try {
    const { status, body } = await fetch(`${base_url}/models`, {
      headers: key ? { [header ?? "authorization"]: header ? key : `Bearer ${key}` } : {},
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (model.weights_digest && isListing(status)) return await otherWeights(model, { body });
    await body?.cancel();
    if (status === 401 || status === 403)
      return declined("endpoint_unauthorized", `${base_url} answered HTTP ${status}; check its key in modelKeys`);
    if (status >= 300 && status < 400) return declined("endpoint_redirect", `${base_url} answered with a redirect`);
    return status >= 500 ? declined("endpoint_down", `${base_url} answered HTTP ${status}`) : undefined;
  } catch (error) {
    return declined("endpoint_down", `cannot reach ${base_url}: ${causeOf(error)}`);
  }
}
