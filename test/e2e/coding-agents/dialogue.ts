// Plays the user of a program that speaks JSON lines. This user denies whatever the program asks leave for.
import type { ChildProcessWithoutNullStreams as Child } from "node:child_process";
import { createInterface } from "node:readline";

/** Resolves when the turn is over. */
export type Dialogue = (child: Child, prompt: string, cwd: string) => Promise<void>;

const sender = (child: Child) => (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);

async function* messagesOf(child: Child) {
  for await (const line of createInterface(child.stdout)) if (line.startsWith("{")) yield JSON.parse(line);
  throw new Error("the program ended in the middle of its turn");
}

export const streamJson: Dialogue = async (child, content) => {
  const send = sender(child);
  send({ type: "user", message: { role: "user", content } });
  for await (const { type, request_id } of messagesOf(child)) {
    // As an editor does, after the first turn.
    const request = { subtype: "generate_session_title", description: content };
    if (type === "result") return void send({ type: "control_request", request_id: "title", request });
    const response = { subtype: "success", request_id, response: { behavior: "deny", message: "No." } };
    if (type === "control_request") send({ type: "control_response", response });
  }
};

/** The Agent Client Protocol, by which editors drive an agent. */
export const acp: Dialogue = async (child, text, cwd) => {
  const send = (message: object) => sender(child)({ jsonrpc: "2.0", ...message });
  const call = (method: string, params: object) => send({ id: method, method, params });
  call("initialize", { protocolVersion: 1, clientCapabilities: {} });
  for await (const { id, method, params, result } of messagesOf(child)) {
    if (id === "initialize") call("session/new", { cwd, mcpServers: [] });
    if (id === "session/new") call("session/prompt", { sessionId: result.sessionId, prompt: [{ type: "text", text }] });
    if (id === "session/prompt") return;
    if (method !== "session/request_permission") continue;
    const { optionId } = params.options.find(({ kind }) => kind === "reject_once");
    send({ id, result: { outcome: { outcome: "selected", optionId } } });
  }
};

export const codexAppServer: Dialogue = async (child, text, cwd) => {
  const send = sender(child);
  const call = (method: string, params: object) => send({ id: method, method, params });
  let threadId: string | undefined;
  call("initialize", { clientInfo: { name: "test", version: "1" } });
  for await (const { id, method, params, result, error } of messagesOf(child)) {
    if (error) throw new Error(error.message);
    if (id === "initialize") call("thread/start", { cwd, approvalPolicy: "untrusted" });
    if (id === "thread/start") {
      threadId = result.thread.id;
      call("turn/start", { threadId, input: [{ type: "text", text }] });
    }
    if (method?.endsWith("/requestApproval")) send({ id, result: { decision: "decline" } });
    if (method === "turn/completed" && params.threadId === threadId) return;
  }
};
