// What a model call costs: by an operator's price if one applies, else by the list that genai-prices bundles.
import { calcPrice, type ModelInfo, type Provider } from "@pydantic/genai-prices";
import type { Price } from "../api/prices.ts";
import type { Usage } from "../api/turns.ts";
import { memoize } from "../lib/memoize.ts";
import { matchesPattern } from "./rules.ts";

export interface PricedCall {
  provider?: string | null;
  model?: string | null;
  usage?: Partial<Usage> | null;
}

const MAX_REMEMBERED_MODELS = 1000;
/** These run on the user's machines, so a vendor's price for the same weights does not hold. */
const SELF_HOSTED = /ollama|vllm|llama.?cpp|lm.?studio|sglang|local/;

/** A list of one model, which spares the library its search at each call. */
const listOf = (prices: ModelInfo["prices"]): Provider => ({
  id: "",
  name: "",
  api_pattern: "",
  models: [{ id: "", match: { equals: "" }, prices }],
});

/** Libraries name the protocol or a proxy as the provider, so the model's own name is tried next. */
const bundled = memoize((names): Provider | null => {
  const [provider = "", model = ""] = names.split("\0");
  const found =
    calcPrice({}, model, { providerId: provider.replaceAll("_", "-") }) ??
    (SELF_HOSTED.test(provider) ? null : calcPrice({}, model.replace(/^models\//, ""), { providerId: "litellm" }));
  // A model that is priced by the minute or the image would seem free. One that is free has no prices at all.
  const units = Object.keys(found?.model_price ?? {});
  return found && (units.length === 0 || units.includes("input_mtok")) ? listOf(found.model.prices) : null;
}, MAX_REMEMBERED_MODELS);

/** A whole name goes before a pattern and a longer pattern before a shorter, then one provider's, then the newest. */
function byPrecedence(a: Price, b: Price): number {
  const width = ({ model }: Price): number => (model.includes("*") ? model.length : Number.MAX_SAFE_INTEGER);
  const order = width(b) - width(a) || Number(b.provider !== null) - Number(a.provider !== null);
  return order || (b.from ?? "").localeCompare(a.from ?? "");
}

function own(prices: readonly Price[], provider: string, model: string, at: Date): Provider | undefined {
  const [price] = prices
    .filter((price) => (price.provider?.toLowerCase() ?? provider) === provider)
    .filter((price) => matchesPattern(price.model.toLowerCase(), model) && new Date(price.from ?? 0) <= at)
    .sort(byPrecedence);
  return (
    price &&
    listOf({
      input_mtok: price.input,
      output_mtok: price.output,
      cache_read_mtok: price.cache_read ?? undefined,
      cache_write_mtok: price.cache_write ?? undefined,
      output_reasoning_mtok: price.reasoning ?? undefined,
    })
  );
}

/** US dollars at the prices of that time. Null, never 0, when the price or a token count is not known. */
export function costOfCall(call: PricedCall, at: Date, prices: readonly Price[]): number | null {
  const [provider = "", model] = [call.provider?.toLowerCase(), call.model?.toLowerCase()];
  const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens } = call.usage ?? {};
  if (!model || typeof input_tokens !== "number" || typeof output_tokens !== "number") return null;
  const list = own(prices, provider, model, at) ?? bundled(`${provider}\0${model}`);
  // The library throws where a part is larger than its whole.
  const read = Math.min(cache_read_tokens ?? 0, input_tokens);
  const usage = {
    input_tokens,
    output_tokens,
    cache_read_tokens: read,
    cache_write_tokens: Math.min(cache_write_tokens ?? 0, input_tokens - read),
    output_reasoning_tokens: Math.min(reasoning_tokens ?? 0, output_tokens),
  };
  return list && (calcPrice(usage, "", { provider: list, timestamp: at })?.total_price ?? null);
}
