import type { FastifyRequest } from "fastify";
import { STATUSES, setRefusalStatus } from "../../api/errors.ts";
import type { App, Context } from "../../app/context.ts";
import { discard } from "../../lib/discard.ts";
import { Refusal } from "../../lib/errors.ts";
import { CONTENT_TYPES, type Encoding, exportReply, failureReply } from "../../otlp/replies.ts";
import { notKeptWarning, type Receiver } from "./receive.ts";

const ENCODINGS = new Map<string, Encoding>([
  [CONTENT_TYPES.protobuf, "protobuf"],
  ["application/protobuf", "protobuf"],
  [CONTENT_TYPES.json, "json"],
]);

const encodingOf = ({ headers }: FastifyRequest): Encoding | undefined =>
  ENCODINGS.get(headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "");

function requireEncoding(request: FastifyRequest): Encoding {
  const encoding = encodingOf(request);
  if (!encoding) throw new Refusal("unsupported", `Content-Type must be ${Object.values(CONTENT_TYPES).join(" or ")}`);
  return encoding;
}

/** OTLP/HTTP. Register it in a scope of its own: it replaces body parsing and the form of errors. */
export function otlpRoutes(app: App, context: Context, receiver: Receiver): void {
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", (_request, _payload, done) => done(null));
  app.setErrorHandler((error, request, reply) => {
    request.raw.on("data", discard);
    const refusal = receiver.refusalFor(error);
    const encoding = encodingOf(request) ?? "json";
    return setRefusalStatus(reply, refusal)
      .type(CONTENT_TYPES[encoding])
      .send(failureReply(encoding, STATUSES[refusal.kind].rpc, refusal.message));
  });

  const config = { access: "ingest" } as const;
  const description =
    "An OTLP export request in protobuf or JSON, plain or compressed. 200 means that the spans are on disk.";
  app.post(
    "/v1/traces",
    { config, schema: { tags: ["otlp"], summary: "Export spans", description } },
    async (request, reply) => {
      const encoding = requireEncoding(request);
      const { "content-encoding": coding, "content-length": length } = request.headers;
      const readBody = (): Promise<Buffer> => context.bodies.read(request.raw, coding, Number(length));
      const answer = await receiver.receive({ transport: "http", encoding, caller: request.caller, readBody });
      return reply.type(CONTENT_TYPES[encoding]).send(answer);
    },
  );

  for (const signal of ["metrics", "logs"]) {
    const schema = { tags: ["otlp"], summary: `Acknowledge ${signal}, which are not kept` };
    app.post(`/v1/${signal}`, { config, schema }, async (request, reply) => {
      const encoding = requireEncoding(request);
      return reply.type(CONTENT_TYPES[encoding]).send(exportReply(encoding, notKeptWarning(signal)));
    });
  }

  app.route({
    method: ["GET", "PUT", "PATCH", "DELETE"],
    url: "/v1/traces",
    config,
    schema: { hide: true },
    handler: async (request, reply) => {
      const encoding = encodingOf(request) ?? "json";
      const failure = failureReply(encoding, STATUSES.unsupported.rpc, "spans are exported with POST");
      return reply.code(405).header("allow", "POST").type(CONTENT_TYPES[encoding]).send(failure);
    },
  });
}
