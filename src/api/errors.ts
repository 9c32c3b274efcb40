import type { FastifyError, FastifyReply } from "fastify";
import { ZodError, z } from "zod";
import { describeProblems, type FieldProblem, problemsOf, Refusal, type RefusalKind } from "../lib/errors.ts";
import "../lib/validation-messages.ts";

/** Each kind of refusal as an HTTP status and a google.rpc code. */
export const STATUSES: Record<RefusalKind, { http: number; rpc: number }> = {
  invalid: { http: 400, rpc: 3 },
  unauthenticated: { http: 401, rpc: 16 },
  forbidden: { http: 403, rpc: 7 },
  not_found: { http: 404, rpc: 5 },
  conflict: { http: 409, rpc: 9 },
  too_large: { http: 413, rpc: 8 },
  unsupported: { http: 415, rpc: 12 },
  rate_limited: { http: 429, rpc: 8 },
  over_quota: { http: 429, rpc: 8 },
  unavailable: { http: 503, rpc: 14 },
};

/** The JavaScript SDK gives up when the delay passes its 10 s deadline, so it is short. */
export const RETRY_AFTER_SECONDS = 1;

/** Failed sign-ins are counted over this long, which is also how long a refused client should wait. */
export const ATTEMPT_WINDOW_MS = 5 * 60_000;

export const ErrorAnswer = z
  .object({
    error: z.string().describe("Such as `invalid`, `not_found` or `conflict`"),
    message: z.string(),
    fields: z.array(z.object({ field: z.string(), message: z.string() })).optional(),
  })
  .meta({ id: "Error" });

const invalid = (problems: FieldProblem[]): Refusal =>
  new Refusal("invalid", describeProblems(problems), { fields: problems.filter(({ field }) => field) });

/** Undefined for an error that is our own fault. */
export function refusalOf(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof ZodError) return invalid(problemsOf(error.issues));
  const { statusCode = 500, message, validation, validationContext } = error as FastifyError;
  if (validation) {
    const issues = validation.map(({ instancePath, keyword, message = "" }) => {
      const path = instancePath.split("/").filter(Boolean);
      return {
        path,
        message: path.length === 0 && keyword === "invalid_type" ? `the ${validationContext} ${message}` : message,
      };
    });
    return invalid(problemsOf(issues));
  }
  if (statusCode >= 500) return undefined;
  const kind = (Object.keys(STATUSES) as RefusalKind[]).find((name) => STATUSES[name].http === statusCode);
  return new Refusal(kind ?? "invalid", message);
}

export function setRefusalStatus(reply: FastifyReply, { kind, retryAfterSeconds }: Refusal): FastifyReply {
  if (kind === "unavailable") reply.header("retry-after", RETRY_AFTER_SECONDS);
  if (STATUSES[kind].http === 429) reply.header("retry-after", retryAfterSeconds ?? ATTEMPT_WINDOW_MS / 1000);
  if (kind === "unauthenticated") reply.header("www-authenticate", "Bearer");
  return reply.code(STATUSES[kind].http);
}

export function sendApiError(error: unknown, reply: FastifyReply): FastifyReply {
  const refusal = refusalOf(error);
  if (refusal) {
    const { kind, message, fields } = refusal;
    return setRefusalStatus(reply, refusal).send({ error: kind, message, ...(fields.length > 0 && { fields }) });
  }
  reply.log.error({ err: error }, "request failed");
  return reply.code(500).send({ error: "internal", message: "the request failed; the service's log says why" });
}
