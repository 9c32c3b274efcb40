// What a release changes in an agent. Plugins take the types from release.ts, and so bundle no zod.
import { z } from "zod";

export const ReleasePrompt = z
  .object({
    text: z.string(),
    mode: z
      .enum(["append", "replace"])
      .describe("`replace` discards the host's own prompt, tool instructions included"),
  })
  .meta({ id: "ReleasePrompt" });
export type ReleasePrompt = z.infer<typeof ReleasePrompt>;

const HostModel = z.object({ name: z.string(), provider: z.string().describe("One of the host's own providers") });
export type HostModel = z.infer<typeof HostModel>;

const EndpointModel = z.object({
  name: z.string(),
  base_url: z.string(),
  api: z.string(),
  context_window: z.int(),
  max_tokens: z.int(),
  weights_digest: z.string().optional().describe("The endpoint must list it among the model's names"),
});
export type EndpointModel = z.infer<typeof EndpointModel>;

export const ReleaseModel = z.union([HostModel, EndpointModel]).meta({ id: "ReleaseModel" });

/** All that a release's digest covers. */
export const ReleaseContent = z.object({
  agent: z.string(),
  prompt: ReleasePrompt.nullable(),
  model: ReleaseModel.nullable(),
  lessons_digest: z.string().nullable().describe("Stands for the lessons, so that the digest is checked without them"),
});
export type ReleaseContent = z.infer<typeof ReleaseContent>;

export const ServedRelease = ReleaseContent.extend({ id: z.string(), digest: z.string() });
export type ServedRelease = z.infer<typeof ServedRelease>;

export const ReleaseAnswer = z.object({
  release: ServedRelease.nullable(),
  generation: z.int().describe("Grows by one each time the active release changes"),
});
export type ReleaseAnswer = z.infer<typeof ReleaseAnswer>;
