// Parameters as Jaeger's clients write them.
import { z } from "zod";
import { parseEmbedded } from "../../lib/json.ts";

const MICROSECONDS = { ns: 0.001, us: 1, µs: 1, μs: 1, ms: 1000, s: 1e6, m: 60e6, h: 3600e6 };
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|[uµμm]s|s|m|h)/g;

/** Go's spelling of a duration, read as microseconds. */
export const Duration = z
  .string()
  .trim()
  .toLowerCase()
  .max(100)
  .regex(new RegExp(`^(0|(${TERM.source})+)$`), "must be a duration with its unit, such as 500ms, 1.5s or 1m30s")
  .transform((text) =>
    Math.round(
      [...text.matchAll(TERM)].reduce(
        (sum, [, amount, unit]) => sum + Number(amount) * MICROSECONDS[unit as keyof typeof MICROSECONDS],
        0,
      ),
    ),
  );

const TagValue = z.union([z.string(), z.number(), z.boolean()]).transform(String);

export const Tags = z
  .string()
  .transform(parseEmbedded)
  .pipe(z.record(z.string(), TagValue, 'must be a JSON object, such as {"spanwheel.outcome":"failed"}'));

/** Jaeger drops an id's leading zeros. */
export const ShortTraceId = z
  .string()
  .trim()
  .regex(/^[0-9a-f]{1,32}$/i, "must be up to 32 hex digits")
  .transform((id) => id.toLowerCase().padStart(32, "0"));
