import { existsSync } from "node:fs";
import { extname, join } from "node:path";
import staticFiles from "@fastify/static";
import { z } from "zod";
import type { App } from "../api/server.ts";
import { Refusal } from "../lib/errors.ts";

/** This file is as deep in src/ as in dist/. */
const WEB_ROOT = join(import.meta.dirname, "../../dist/web");
const API_PATH = /^(v1|api)(\/|$)/i;

const POLICY = [
  "default-src 'none'",
  ...["script", "style", "img", "font", "connect"].map((kind) => `${kind}-src 'self'`),
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
];
const HEADERS = {
  "content-security-policy": POLICY.join("; "),
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "referrer-policy": "same-origin",
  "cross-origin-opener-policy": "same-origin",
};

export async function webRoutes(app: App): Promise<void> {
  await app.register(staticFiles, { serve: false });
  const config = { access: "public" } as const;

  const ofFile = { hide: true, params: z.object({ file: z.string().regex(/^\w[\w.-]{0,200}$/) }) };
  // Their names hold a hash of their content.
  app.get<{ Params: { file: string } }>("/assets/:file", { config, schema: ofFile }, ({ params }, reply) =>
    reply.headers(HEADERS).sendFile(params.file, join(WEB_ROOT, "assets"), { maxAge: "1y", immutable: true }),
  );

  const ofPage = { hide: true, params: z.object({ "*": z.string() }) };
  app.get<{ Params: { "*": string } }>("/*", { config, schema: ofPage }, ({ params: { "*": path } }, reply) => {
    if (API_PATH.test(path) || extname(path)) return reply.callNotFound();
    if (!existsSync(join(WEB_ROOT, "index.html")))
      throw new Refusal("not_found", "the web UI is not built; run: npm run build");
    return reply.headers(HEADERS).sendFile("index.html", WEB_ROOT);
  });
}
