import { z } from "zod";
import { Label } from "../domain/fields.ts";

/** Stands for every agent without a policy of its own. */
export const EVERY_AGENT = "*";
export const MAX_POLICIES = 1000;
export const MAX_SERVICES = 100;

export const PolicySettings = z.strictObject({
  content: z.enum(["keep", "drop"]).default("keep"),
  mask_secrets: z.boolean().default(false),
  services: z
    .array(Label.min(1))
    .max(MAX_SERVICES)
    .default([])
    .describe("Values of service.name under which the agent runs. Those seen in its traces are added"),
});
export type PolicySettings = z.infer<typeof PolicySettings>;

/** What is done to an agent's spans before they are stored. */
export interface ContentPolicy extends PolicySettings {
  agent: string;
}

export interface PolicyStore {
  /** By agent. */
  list(): Promise<ContentPolicy[]>;
  /** Adds the services of the agent's stored traces to those named. */
  set(policy: ContentPolicy, actor: string): Promise<ContentPolicy>;
  remove(agent: string, actor: string): Promise<boolean>;
  addServices(agent: string, services: string[]): Promise<void>;
}
