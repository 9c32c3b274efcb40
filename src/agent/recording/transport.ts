import { type Agent, request as http, type IncomingMessage } from "node:http";
import { request as https } from "node:https";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { convertLegacyHttpOptions } from "@opentelemetry/otlp-exporter-base/node-http";
import { readUpTo } from "../../lib/read-body.ts";

/** A socket that is still connecting holds its process, even when it is unreferenced. */
const CONNECT_TIMEOUT_MS = 3000;
const MAX_ANSWER_BYTES = 2 ** 20;

export interface Answer {
  status: number;
  retryAfter?: string;
  body: Buffer;
}

/**
 * Posts OTLP bodies, configured by OpenTelemetry's standard variables. The official exporter is not used, since its
 * retries keep a process alive and it hides a partial success.
 */
export class Transport {
  readonly #options: ReturnType<typeof convertLegacyHttpOptions>;
  #agent?: Agent;

  constructor(url: string, headers: Record<string, string>) {
    // The agent obeys HTTP_PROXY, and a proxy cannot reach a service on this machine.
    const direct = /^http:\/\/(localhost|127(\.\d+){3}|\[::1])[:/]/.test(url);
    const httpAgentOptions = direct ? { keepAlive: true, proxyEnv: undefined } : undefined;
    const required = { "Content-Type": "application/x-protobuf" };
    this.#options = convertLegacyHttpOptions({ url, headers, httpAgentOptions }, "TRACES", "v1/traces", required);
  }

  async post(body: Uint8Array, signal: AbortSignal): Promise<Answer> {
    const { agentFactory, compression, timeoutMillis: timeout } = this.#options;
    const url = new URL(this.#options.url);
    this.#agent ??= await agentFactory(url.protocol);
    const headers = {
      ...(await this.#options.headers()),
      ...(compression === "gzip" && { "Content-Encoding": "gzip" }),
    };
    const sent = compression === "gzip" ? await promisify(gzip)(body) : body;

    const attempt = (): Promise<IncomingMessage> =>
      new Promise((resolve, reject) => {
        const options = { method: "POST", headers, agent: this.#agent, signal, timeout: CONNECT_TIMEOUT_MS };
        const request = (url.protocol === "https:" ? https : http)(url, options, resolve);
        request.on("socket", (socket) => socket.unref());
        // This one takes over once the socket is connected.
        request.setTimeout(timeout, () => request.destroy(new Error("no answer in time")));
        request.on("error", (error: NodeJS.ErrnoException) => {
          // The endpoint may close an idle connection just as it is used again.
          if (request.reusedSocket && error.code === "ECONNRESET") resolve(attempt());
          else reject(error);
        });
        request.end(sent);
      });
    const response = await attempt();
    const answer = await readUpTo(MAX_ANSWER_BYTES, response);
    if (!answer) throw new Error("its answer is too long");
    return { status: response.statusCode ?? 0, retryAfter: response.headers["retry-after"], body: answer };
  }
}
