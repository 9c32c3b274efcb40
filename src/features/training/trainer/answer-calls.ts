// Serves the model, and answers the service's calls to it.
import { Agent, fetch } from "undici";
import { causeOf } from "../../../model/declined.ts";
import { type Serving, serveModel, urlOf } from "./model-server.ts";
import { patiently, type Session } from "./session.ts";

/** Node's own five minutes are too few for a large model on a processor. */
const TIMEOUT_MS = 1_800_000;

async function answerCalls(
  { api, training: params, holder }: Session,
  url: string,
  signal: AbortSignal,
): Promise<never> {
  const dispatcher = new Agent({ headersTimeout: TIMEOUT_MS });
  const failed = new AbortController();
  const running = AbortSignal.any([signal, failed.signal]);
  async function answer({ id, request }: { id: string; request: string }): Promise<void> {
    const sent = { method: "POST", headers: { "content-type": "application/json" }, body: request };
    // A server that has died is not the model's failure: the call stays unanswered, for the trainer's next start.
    const reply = await fetch(`${url}/chat/completions`, { ...sent, dispatcher, signal: running }).catch((error) => {
      throw new Error(`the model's server does not answer: ${causeOf(error)}`);
    });
    const body = { holder, id, status: reply.status, body: await reply.text() };
    await patiently(running, () => api.call("POST /v1/trainings/:id/calls/reply", { params, body, signal: running }));
  }
  try {
    for (;;) {
      running.throwIfAborted();
      const claim = { params, body: { holder }, signal: running };
      const { items } = await patiently(running, () => api.call("POST /v1/trainings/:id/calls/claim", claim));
      for (const call of items) answer(call).catch((error) => failed.abort(error));
    }
  } finally {
    await dispatcher.destroy();
  }
}

/** `work` is told to stop if the server or the service fails. */
export async function whileServing<T>(
  session: Session,
  serving: Serving,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const over = new AbortController();
  const signal = AbortSignal.any([session.signal, over.signal]);
  const server = await serveModel(serving, signal);
  const others = [server.ended, answerCalls(session, urlOf(serving), signal)].map((one) =>
    one.catch((error) => over.abort(error)),
  );
  try {
    const result = await work(signal);
    signal.throwIfAborted();
    return result;
  } catch (error) {
    throw signal.aborted ? signal.reason : error;
  } finally {
    over.abort();
    await Promise.all(others);
  }
}
