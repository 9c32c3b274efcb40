// How an endpoint shows which weights it serves: it lists their digest among its models' names.
import { asObject, parseEmbedded } from "../lib/json.ts";
import { type Reply, readUpTo } from "../lib/read-body.ts";
import { type Declined, declined } from "./declined.ts";
import type { EndpointModel } from "./release.ts";

export const WEIGHTS_DIGEST = /^sha256:[0-9a-f]{64}$/;
const MAX_LIST_BYTES = 4 * 2 ** 20;

/** llama.cpp lists a model's further names as its aliases, and vLLM as models with the same root. */
function namesOf(name: string, list: unknown): unknown[] {
  const { data } = asObject(list) ?? {};
  const models = (Array.isArray(data) ? data : []).map((entry) => {
    const { id, aliases, root } = asObject(entry) ?? {};
    return { names: [id, aliases].flat(), root };
  });
  const named = models.find(({ names }) => names.includes(name));
  return models.flatMap((model) => (model === named || (model.root && model.root === named?.root) ? model.names : []));
}

/** A server without a list of its models shows no digest. Any other refusal says nothing of its weights. */
export const isListing = (status: number): boolean => status === 200 || status === 404;

/** `reply` is the endpoint's answer to `GET /models`. */
export async function otherWeights(
  { name, base_url, weights_digest }: Pick<EndpointModel, "name" | "base_url" | "weights_digest">,
  { body }: Pick<Reply, "body">,
): Promise<Declined | undefined> {
  const list = parseEmbedded((await readUpTo(MAX_LIST_BYTES, body))?.toString() ?? "");
  if (namesOf(name, list).includes(weights_digest)) return undefined;
  return declined("endpoint_other_weights", `${base_url} does not serve ${name} with the weights ${weights_digest}`);
}
