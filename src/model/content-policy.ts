import { RE2JS } from "re2js";
import { z } from "zod";
import { messageOf } from "../lib/text.ts";
import { Label } from "./fields.ts";

/** Stands for every agent without a policy of its own. */
export const EVERY_AGENT = "*";
export const MAX_POLICIES = 1000;
export const MAX_SERVICES = 100;

export const MAX_PATTERNS = 20;
/** Matching takes time in proportion to this, which repeats such as {100} multiply. */
const MAX_PATTERN_STEPS = 500;

export const PERSONAL_KINDS = ["email", "phone", "card"] as const;
export type PersonalKind = (typeof PERSONAL_KINDS)[number];

function faultOf(pattern: string): string | undefined {
  try {
    const compiled = RE2JS.compile(pattern);
    if (compiled.programSize() > MAX_PATTERN_STEPS) return "is too complex; use smaller counts of repeats";
    return compiled.test("") ? "matches the empty text" : undefined;
  } catch (error) {
    return `is no RE2 pattern (${messageOf(error)})`;
  }
}

const Pattern = Label.min(1, { abort: true }).superRefine((pattern, context) => {
  const fault = context.issues.length === 0 && faultOf(pattern);
  if (fault) context.addIssue(`${pattern} ${fault}`);
});

export const PolicySettings = z.strictObject({
  content: z.enum(["keep", "drop"]).default("keep"),
  mask_secrets: z.boolean().default(true),
  mask_personal: z.array(z.enum(PERSONAL_KINDS)).max(PERSONAL_KINDS.length).default([]),
  mask_patterns: z.array(Pattern).max(MAX_PATTERNS).default([]).describe("Regular expressions in RE2's syntax"),
  services: z
    .array(Label.min(1))
    .max(MAX_SERVICES)
    .default([])
    .describe("Values of service.name under which the agent runs. Those seen in its traces are added"),
});
export type PolicySettings = z.infer<typeof PolicySettings>;

/** What is done to an agent's text before it is stored. */
export interface ContentPolicy extends PolicySettings {
  agent: string;
}

/** What a policy does, whoever it is for. */
export type Treatment = Omit<PolicySettings, "services">;

export const BY_DEFAULT: ContentPolicy = { agent: EVERY_AGENT, ...PolicySettings.parse({}) };

export const policyOf = (policies: ContentPolicy[], agent: string): ContentPolicy =>
  policies.find((policy) => policy.agent === agent) ??
  policies.find((policy) => policy.agent === EVERY_AGENT) ??
  BY_DEFAULT;

/** All that any of them does. Equal treatments give equal JSON. */
export const strictest = (treatments: Treatment[]): Treatment => ({
  content: treatments.some(({ content }) => content === "drop") ? "drop" : "keep",
  mask_secrets: treatments.some(({ mask_secrets }) => mask_secrets),
  mask_personal: PERSONAL_KINDS.filter((kind) => treatments.some(({ mask_personal }) => mask_personal.includes(kind))),
  mask_patterns: [...new Set(treatments.flatMap(({ mask_patterns }) => mask_patterns))].sort(),
});

export const areAlike = (treatments: Treatment[]): boolean =>
  new Set(treatments.map((treatment) => JSON.stringify(strictest([treatment])))).size <= 1;

export interface PolicyStore {
  /** By agent. */
  list(): Promise<ContentPolicy[]>;
  /** Adds the services of the agent's stored traces to those named. */
  set(policy: ContentPolicy, actor: string): Promise<ContentPolicy>;
  remove(agent: string, actor: string): Promise<boolean>;
  addServices(agent: string, services: string[]): Promise<void>;
}
