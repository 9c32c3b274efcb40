import type { FastifyReply, FastifyRequest } from "fastify";
import { STATUSES, setRefusalStatus } from "../../api/errors.ts";
import { OtlpStatus, otlpApi } from "../../api/otlp.ts";
import { type App, serve } from "../../api/server.ts";
import { discard } from "../../lib/discard.ts";
import { Refusal } from "../../lib/errors.ts";
import { CONTENT_TYPES, type Encoding, exportReply, failureReply } from "../../otlp/replies.ts";
import { LOGS, type Signal, TRACES } from "../../otlp/signals.ts";
import { type Export, METRICS_NOT_KEPT, type Receiver } from "./receive.ts";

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

export function otlpRoutes(app: App, receiver: Receiver): void {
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

  // The contract is for readers and clients. Bodies are checked as they are decoded.
  app.setValidatorCompiler(() => () => true);
  app.addHook("onRoute", ({ schema }) => {
    const types = [CONTENT_TYPES.json, CONTENT_TYPES.protobuf];
    const response = { ...(schema?.response as object), default: OtlpStatus };
    Object.assign(schema ?? {}, { consumes: types, produces: types, response });
  });

  const receiving = (signal: Signal) => async (request: FastifyRequest, reply: FastifyReply) => {
    const encoding = requireEncoding(request);
    const { "content-encoding": coding, "content-length": length } = request.headers;
    const readBody: Export["readBody"] = (bodies) => bodies.read(request.raw, coding, Number(length));
    const answer = await receiver.receive({ transport: "http", signal, encoding, caller: request.caller, readBody });
    return reply.type(CONTENT_TYPES[encoding]).send(answer);
  };
  serve(app, otlpApi, {
    "POST /v1/traces": receiving(TRACES),
    "POST /v1/logs": receiving(LOGS),
    "POST /v1/metrics": (request, reply) => {
      const encoding = requireEncoding(request);
      return reply.type(CONTENT_TYPES[encoding]).send(exportReply(encoding, METRICS_NOT_KEPT));
    },
  });

  for (const { name, noun } of [TRACES, LOGS]) {
    app.route({
      method: ["GET", "PUT", "PATCH", "DELETE"],
      url: `/v1/${name}s`,
      config: { access: "ingest" },
      schema: { hide: true },
      handler: async (request, reply) => {
        const encoding = encodingOf(request) ?? "json";
        const failure = failureReply(encoding, STATUSES.unsupported.rpc, `${noun}s are exported with POST`);
        return reply.code(405).header("allow", "POST").type(CONTENT_TYPES[encoding]).send(failure);
      },
    });
  }
}
