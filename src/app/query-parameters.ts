import type { FastifySchema } from "fastify";
import { z } from "zod";
import type { App } from "../api/server.ts";
import { Refusal } from "../lib/errors.ts";
import { truncate } from "../lib/text.ts";
import { isAttributeName } from "../model/own-attributes.ts";

/** Other people's protocols, whose clients send more than we read. */
const FOREIGN_TAGS = ["otlp", "jaeger"];
const MAX_NAMED = 10;
const ANY_ATTRIBUTE = "attr.KEY";

/** A schema that takes further names takes those of attributes. */
function namesIn(schema: unknown): string[] {
  if (schema instanceof z.ZodPipe) return namesIn(schema.out);
  if (!(schema instanceof z.ZodObject)) return [];
  return [...Object.keys(schema.shape), ...(schema.def.catchall ? [ANY_ATTRIBUTE] : [])];
}

/** Hidden routes serve the UI, which reads its query strings itself. */
const isOurApi = ({ hide, tags = [] }: FastifySchema): boolean =>
  !hide && !tags.some((tag) => FOREIGN_TAGS.includes(tag));

/** A filter that is ignored in silence gives an answer that looks right and is not. */
export function refuseUnknownParameters(app: App): void {
  app.addHook("preValidation", async ({ query, routeOptions: { schema = {} }, is404 }) => {
    if (is404 || !isOurApi(schema)) return;
    const known = namesIn(schema.querystring);
    const unknown = Object.keys(query as object).filter(
      (name) => !known.includes(isAttributeName(name) ? ANY_ATTRIBUTE : name),
    );
    if (unknown.length === 0) return;
    const named = unknown.slice(0, MAX_NAMED).map((name) => JSON.stringify(truncate(name, 100)));
    throw new Refusal(
      "invalid",
      `unknown query parameter ${named.join(", ")}; this route takes ${known.join(", ") || "none"}`,
    );
  });
}
