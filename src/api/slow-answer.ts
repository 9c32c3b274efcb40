import { PassThrough } from "node:stream";
import type { FastifyReply } from "fastify";

const KEEP_ALIVE_MS = 15_000;

/**
 * For JSON that takes longer than clients and proxies wait in silence: line breaks go before it. `work` is told when
 * the caller has gone, and its failure breaks the connection.
 */
export function sendSlowly(reply: FastifyReply, work: (stop: AbortController) => Promise<unknown>): FastifyReply {
  const stop = new AbortController();
  const answer = new PassThrough().on("close", () => stop.abort());
  answer.write("\n");
  const keepAlive = setInterval(() => answer.write("\n"), KEEP_ALIVE_MS);
  work(stop)
    .finally(() => clearInterval(keepAlive))
    .then((result) => answer.end(JSON.stringify(result)))
    .catch((error) => answer.destroy(stop.signal.aborted ? undefined : error));
  return reply.type("application/json").send(answer);
}
