// A contract gives a route its validation, the OpenAPI document its schemas, and every client its types.
import { z } from "zod";
import type { LeastRole, Need } from "../model/caller.ts";

export type Access = Need | "public";
export type RouteName = `${"GET" | "POST" | "PUT" | "PATCH" | "DELETE"} /${string}`;

export interface Route {
  access: Access;
  /** The least that a signed-in person must be. By default a viewer where `access` is `read`, and else an admin. */
  role?: LeastRole;
  summary: string;
  description?: string;
  params?: z.ZodType;
  query?: z.ZodType;
  body?: z.ZodType;
  bodyLimit?: number;
  /** Left out where the answer is an empty 204. */
  response?: z.ZodType;
  /** The body of a refusal, where another protocol sets its form. */
  error?: z.ZodType;
  status?: 201 | 202;
  /** The answer's media type, where it is not JSON. */
  media?: string;
}

export interface Contract<Named = Record<RouteName, Route>> {
  tag: string;
  routes: Named;
}

export function contract<const Named extends Record<RouteName, Route>>(tag: string, routes: Named): Contract<Named> {
  return { tag, routes };
}

export type RoutesOf<Of extends Contract<unknown>> = Of["routes"];

/** Every route by its name. Each contract adds its own, so that a client needs their types and none of their code. */
// biome-ignore lint/suspicious/noEmptyInterface: contracts merge into it
export interface Routes {}

/** The value of one of a route's schemas, after validation. */
export type Parsed<Of, Part extends keyof Route> = Of extends Record<Part, infer Schema> ? z.output<Schema> : undefined;

export function listOf<Item extends z.ZodType>(item: Item): z.ZodObject<{ items: z.ZodArray<Item> }> {
  return z.object({ items: z.array(item) });
}

export function pageOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next_cursor: z.ZodNullable<z.ZodString> }> {
  return listOf(item).extend({ next_cursor: z.string().nullable().describe("Pass it as `cursor` for the next page") });
}
