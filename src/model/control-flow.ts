// Exceptions that frameworks throw to steer a run. A span records them as errors, but nothing failed.

export type Flow = "paused" | "handed_off" | "aborted";

const FLOWS = new Map<string, Flow>([
  // LangGraph, Pydantic AI, Strands, Genkit and CrewAI wait for a person or an outside result.
  ["GraphInterrupt", "paused"],
  ["NodeInterrupt", "paused"],
  ["ApprovalRequired", "paused"],
  ["CallDeferred", "paused"],
  ["InterruptException", "paused"],
  ["ToolInterruptError", "paused"],
  ["HumanFeedbackPending", "paused"],
  ["ParentCommand", "handed_off"],
  ["CancelledError", "aborted"],
  ["GeneratorExit", "aborted"],
]);

/** `type` is an exception's class, with or without its module. */
export const flowOfType = (type: string): Flow | undefined => FLOWS.get(type.slice(type.lastIndexOf(".") + 1));

/** For instrumentations that keep only the text: it opens with the class or its payload, or holds the stack. */
export function flowOfMessage(message: string): Flow | undefined {
  if (/^[([]?Interrupt\(value=/.test(message)) return "paused";
  if (/^Command\((?:graph|goto|update)=/.test(message)) return "handed_off";
  const [, opening, inStack] = /^([\w.]{1,80})(?:[(:]|$)|\n\n(\w{1,80}): /.exec(message.slice(0, 20_000)) ?? [];
  return flowOfType(opening ?? inStack ?? "");
}
