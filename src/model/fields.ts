// Input fields that routes, commands and features share.

import { z } from "zod";
import { AGENT_NAME_RULE, isAgentName } from "./names.ts";

/** PostgreSQL refuses NUL. */
export const plainText = (maxLength: number): z.ZodString =>
  z
    .string()
    .max(maxLength)
    .regex(/^[^\0]*$/, "must not hold NUL");

export const Label = plainText(256);

export const TraceId = z
  .string()
  .regex(/^[0-9a-f]{32}$/i, "must be 32 hex digits")
  .toLowerCase();

export const Time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "must be an ISO 8601 date, or a time with its zone")
  .transform((text) => new Date(text));

export const AgentName = z.string().refine(isAgentName, `must be ${AGENT_NAME_RULE}`);
