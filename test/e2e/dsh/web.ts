import { randomUUID } from "node:crypto";
import { expect, vi } from "vitest";
import { freePort } from "../../support/ports.ts";
import type { DshHome } from "./home.ts";

/** `dsh web`, driven through the calls that its page makes. */
export async function startWeb(home: DshHome) {
  const port = await freePort();
  const server = home.start(["web", "--no-open", "--port", String(port)]);
  async function call(method: string, payload: object) {
    const response = await fetch(`http://127.0.0.1:${port}/api/${method}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ type: "client-request", rpcId: randomUUID(), method, payload }),
    });
    const { result } = await response.json();
    if (!result.ok) throw new Error(`${method}: ${JSON.stringify(result.error)}`);
    return result.value;
  }
  await vi.waitFor(() => expect(server.log()).toContain(`:${port}`), { timeout: 120_000 });
  return {
    ...server,
    call,
    newSession: async (options = {}): Promise<string> => (await call("session.create", options)).sessionId,
    say: (sessionId: string, text: string) =>
      call("session.prompt", { sessionId, mode: "queue", content: [{ type: "text", text }] }),
  };
}
