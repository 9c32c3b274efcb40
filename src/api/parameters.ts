// Request fields that several routes share.
import { z } from "zod";
import { AgentName, Label } from "../model/fields.ts";
import { nameInPath } from "../model/names.ts";

export const Limit = z.coerce.number().int().min(1).max(1000).default(50);
export const KeyCursor = z.coerce.number().int().min(0).optional();

export const AgentParams = z.object({ agent: z.preprocess(nameInPath, AgentName) });
export const IdParams = z.object({ id: Label });

/** A form or a template sends `agent=` for a filter that is not set. */
export const withoutBlanks = (fields: unknown): unknown =>
  Object.fromEntries(Object.entries(fields as object).filter(([, value]) => value !== ""));

export const query = <Shape extends z.ZodRawShape>(shape: Shape): z.ZodPreprocess<z.ZodObject<Shape>> =>
  z.preprocess(withoutBlanks, z.object(shape));
