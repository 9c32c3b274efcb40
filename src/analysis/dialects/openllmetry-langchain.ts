// Repairs for the shapes that OpenLLMetry gives a LangGraph run.
import type { Span } from "../../otlp/span.ts";
import { assistantText, type Message, requestsIn } from "../content/messages.ts";
import { endsWithin, withOpenSpans } from "../overlap.ts";
import { hasRole, type Node } from "../steps.ts";

/** The JavaScript instrumentation links no span to its parent, and calls every graph node a workflow. */
export const isUnlinked = ({ scope }: Span): boolean => scope.name === "@traceloop/instrumentation-langchain";

/** A graph node's output, when it is a model's one new message rather than a whole thread. */
function modelMessage(node: Node): Message[] | undefined {
  const messages = node.other?.messages?.();
  return messages?.length === 1 && requestsIn(messages).length > 0 ? messages : undefined;
}

/** A model span there omits the tool calls from its output. The graph node that was running around it has them. */
function restoreToolCalls(nodes: Node[]): void {
  const taken = new Set<Node>();
  for (const [{ span, step }, open] of withOpenSpans(nodes)) {
    if (step?.role !== "model" || span.status === "error") continue;
    const own = step.outputMessages();
    if (requestsIn(own).length > 0 || (assistantText(own) && !step.finishReason?.startsWith("tool"))) continue;
    const around = open.findLast((node) => !taken.has(node) && endsWithin(span, node.span) && modelMessage(node));
    if (around) taken.add(around);
    step.outputMessages = () => (around ? modelMessage(around) : assistantText(own) ? own : undefined);
  }
}

/** In Python a sub-agent's span is empty, and its work hangs under the task of the same name that follows it. */
function reuniteSubAgent(agent: Node, name: string | undefined): void {
  const [first, task] = agent.parent?.children ?? [];
  if (first !== agent || agent.children.length > 0 || task?.span.name !== `execute_task ${name}`) return;
  agent.parent?.children.splice(1, 1);
  agent.children.push(task);
  task.parent = agent;
}

export function arrangeLangChain(nodes: Node[]): void {
  restoreToolCalls(nodes.filter(({ span }) => isUnlinked(span)));
  for (const agent of nodes.filter(hasRole("agent"))) reuniteSubAgent(agent, agent.step.name);
}
