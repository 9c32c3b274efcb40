import { z } from "zod";
import { ENDPOINT_PROVIDER } from "../model/release.ts";
import { WEIGHTS_DIGEST } from "../model/weights.ts";
import { prose } from "./lessons.ts";

const MAX_PROMPT_LENGTH = 200_000;
const MODEL_APIS = [
  "openai-completions",
  "openai-responses",
  "anthropic-messages",
  "google-generative-ai",
  "ollama",
] as const;

const Prompt = z.strictObject({
  text: prose(MAX_PROMPT_LENGTH)
    .refine(
      (text) => !/<!--\s*(\/?spanwheel:|OPENCLAW_CACHE_BOUNDARY)/.test(text),
      "must not hold a marker that delimits the prompt",
    )
    // An agent is served the text twice, and installed plugins read at most 2 MiB.
    .refine((text) => JSON.stringify(text).length <= 3 * MAX_PROMPT_LENGTH, "has too many control characters"),
  mode: z.enum(["append", "replace"]).default("append"),
});

export const ModelName = z
  .string()
  .regex(/^[^\p{Cc}\p{Cs}\s]{1,256}$/u, "must be 1 to 256 characters without spaces")
  .refine(
    (name) => !/^([a-z][a-z0-9+.-]*:\/\/|file:)/i.test(name),
    "is a reference to an artifact; serve the model, then give the name it is served under",
  );

export const WeightsDigest = z.string().regex(WEIGHTS_DIGEST, "must be sha256: and 64 hex digits");

export const BaseUrl = z
  .url({ protocol: /^https?$/, abort: true })
  .max(2000)
  .transform((text) => new URL(text))
  .refine(
    (url) => !(url.username || url.password || url.search || url.hash),
    "must hold no credentials, query or fragment",
  )
  .transform((url) => url.origin + url.pathname.replace(/\/+$/, ""));

const Model = z
  .strictObject({
    name: ModelName,
    provider: z
      .string()
      .regex(/^[\w.-]{1,64}$/, "must be up to 64 letters, digits and . _ -")
      .refine((id) => id !== ENDPOINT_PROVIDER, "is reserved for models given by base_url")
      .optional(),
    base_url: BaseUrl.optional(),
    api: z.enum(MODEL_APIS).optional().describe("With base_url; openai-completions by default"),
    context_window: z.int().positive().optional().describe("With base_url; 128000 by default"),
    max_tokens: z.int().positive().optional().describe("With base_url; 4096 by default"),
    weights_digest: WeightsDigest.optional().describe("With base_url. Other weights are then not this model"),
  })
  .transform(({ name, provider, base_url, ...endpoint }, context) => {
    const { api = "openai-completions", context_window = 128_000, max_tokens = 4096, weights_digest } = endpoint;
    if (base_url !== undefined && provider === undefined)
      return { name, base_url, api, context_window, max_tokens, ...(weights_digest && { weights_digest }) };
    const hasEndpointField = base_url !== undefined || Object.values(endpoint).some((value) => value !== undefined);
    if (provider !== undefined && !hasEndpointField) return { name, provider };
    context.addIssue("give either provider, or base_url with its api, limits and weights");
    return z.NEVER;
  });

const LessonIds = z.array(prose(100)).max(50_000);

const LessonChange = z.strictObject({
  add: z
    .union([LessonIds, z.literal("proposed")])
    .optional()
    .describe("Ids, or every proposed lesson"),
  retire: z
    .union([LessonIds, z.literal("harmful")])
    .optional()
    .describe("Ids, or every lesson that does harm"),
  ranker: prose(100)
    .nullish()
    .describe("A ranker's id, or null for text search alone. Left out, the active one is kept"),
});
export type LessonChange = z.output<typeof LessonChange>;

export const Proposal = z
  .strictObject({
    prompt: Prompt.nullish(),
    model: Model.nullish(),
    lessons: LessonChange.nullish().describe(
      "Changes to the active release's lessons, which are otherwise kept; null for none, and no ranker. Given alone, it keeps the active prompt and model",
    ),
    note: prose(2000).nullish().describe("Why this is proposed"),
    baselines: z
      .record(prose(256), z.array(prose(256)).min(1).max(100))
      .optional()
      .describe("Prompt hashes by entry path; by default those of the agent's recent turns"),
  })
  .refine(
    ({ prompt, model, lessons }) => prompt || model || lessons !== undefined,
    "a release needs a prompt, a model or lessons",
  );
export type Proposal = z.output<typeof Proposal>;
