import { messageOf } from "../lib/text.ts";

/** Why something is not done. Each reason is public: the plugins' docs list them. */
export interface Declined {
  reason: string;
  message: string;
}

export const declined = (reason: string, message: string): Declined => ({ reason, message });

export type Logger = Record<"info" | "warn", (message: string) => void>;

export const logLine = (plugin: string, { reason, message }: Declined): string => `${plugin}: ${message} [${reason}]`;

export const NOT_CONFIGURED = declined("not_configured", "set agent, and endpoint to an http or https URL");

/** `fetch` says only that it failed, and keeps what happened in the cause. */
export const causeOf = (error: unknown): string => messageOf((error instanceof Error && error.cause) || error);

export function declineStatus(status: number): Declined {
  if (status === 401 || status === 403)
    return declined("service_unauthorized", `the service wants a key of scope agent for this agent (HTTP ${status})`);
  if (status >= 300 && status < 400) return declined("service_redirect", "the service answered with a redirect");
  return declined("service_error", `the service answered HTTP ${status}`);
}

export const TIMED_OUT = declined("service_timeout", "the service did not answer in time");

export function declineError(error: unknown): Declined {
  if (error instanceof Error && error.name === "TimeoutError") return TIMED_OUT;
  return declined("service_unreachable", `cannot reach the service: ${causeOf(error)}`);
}
