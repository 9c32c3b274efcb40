import type { RuleDefinition } from "../api/rules.ts";
import type { ModelCall, SubAgent, ToolCall } from "../api/turns.ts";
import { isoOf } from "../lib/time.ts";
import type { Verdict } from "../model/outcome.ts";
import { byStart, millisecondsBetween, millisecondsOf } from "../otlp/span.ts";
import { withoutMemoryBlocks } from "./content/memory-blocks.ts";
import { answerIn, assistantText, closingText, userText } from "./content/messages.ts";
import type { Turn } from "./find-turns.ts";
import { rulesFor } from "./rules.ts";
import { judgeModelCall, judgeRun } from "./run-outcome.ts";
import { errorMessageOf, errorTypeOf, flowOf } from "./span-outcome.ts";
import { hasRole, isAside, type Node, type NodeOf } from "./steps.ts";
import { judgeTool } from "./tool-outcome.ts";
import { traceRequests } from "./tool-requests.ts";
import { usageOf } from "./usage.ts";

/** What an agent was asked and how it ended. */
export interface Run extends Verdict {
  input?: string;
  output?: string;
  error?: string;
}

const errorOf = ({ span, step }: Node, { outcome }: Verdict): string | undefined =>
  outcome === "failed" ? (errorMessageOf(span, step) ?? errorTypeOf(span)) : undefined;

/** The calls of one turn in start order, each with the sub-agent that made it. */
export class TurnCalls {
  readonly models: NodeOf<"model">[];
  readonly #ordered: Node[];
  readonly #subAgentOf = new Map<Node, Node | undefined>();
  readonly #belowTools = new Set<Node>();
  readonly #modelsOf: Map<Node | undefined, NodeOf<"model">[]>;
  readonly #tools: NodeOf<"tool">[];
  /** When each agent last began a step that stopped to wait. */
  readonly #pausedAt = new Map<Node | undefined, bigint>();
  readonly #toolCallIds: Map<Node, string[] | null>;

  constructor({ nodes, tops }: Turn) {
    const isTop = new Set(tops);
    const insideTools = new Set<Node>();
    for (const node of nodes) {
      const { parent } = node;
      if (isTop.has(node) || !parent) continue;
      const isApart = parent.step?.role === "tool" || parent.other?.holds !== undefined;
      if (isApart || (!parent.step && insideTools.has(parent))) insideTools.add(node);
      if (insideTools.has(node) || this.#belowTools.has(parent)) this.#belowTools.add(node);
      const isSubAgent = parent.step?.role === "agent" && !isTop.has(parent);
      this.#subAgentOf.set(node, isSubAgent ? parent : this.#subAgentOf.get(parent));
      if (flowOf(node.span, node.step) === "paused") this.#notePause(node);
    }
    this.#ordered = nodes
      .filter((node) => node.step?.role !== "agent" || !isTop.has(node))
      .sort((a, b) => byStart(a.span, b.span));
    this.models = this.#ordered.filter(hasRole("model"));
    // A model call that a tool, a retriever or a judge makes for itself does not speak for the agent.
    const speaking = this.models.filter((node) => !insideTools.has(node) && !isAside(node));
    this.#modelsOf = Map.groupBy(speaking, (node) => this.#subAgentOf.get(node));

    const { recovered, toolCallIds } = traceRequests(this.#ordered, [...this.#modelsOf.values()]);
    for (const node of recovered) this.#subAgentOf.set(node, node.parent && this.#subAgentOf.get(node.parent));
    this.#tools = this.#ordered.filter(hasRole("tool")).concat(recovered);
    if (recovered.length > 0) this.#tools.sort((a, b) => Number(a.span.startNs - b.span.startNs));
    this.#toolCallIds = toolCallIds;
  }

  #notePause(node: Node): void {
    for (const agent of [this.#subAgentOf.get(node), undefined]) {
      if (node.span.startNs > (this.#pausedAt.get(agent) ?? 0n)) this.#pausedAt.set(agent, node.span.startNs);
    }
  }

  /** The model calls that a sub-agent, or by default the turn's own agent, made itself. */
  ownModels(subAgent?: Node): NodeOf<"model">[] {
    return this.#modelsOf.get(subAgent) ?? [];
  }

  /** A workflow makes no model call itself. Unless it states its own answer, the agents that it runs speak for it. */
  delegatedModels({ step }: Node): NodeOf<"model">[] {
    if (step?.role === "agent" && step.outputMessages()) return [];
    return this.models.filter((node) => !this.#belowTools.has(node) && !isAside(node));
  }

  /** An agent span's own messages speak for it; without them its first and last model calls do. */
  run(first: Node, last: Node, models: NodeOf<"model">[]): Run {
    const lastCall = models.at(-1);
    const asked = first.step?.role === "agent" ? userText(first.step.inputMessages()) : undefined;
    const answered = last.step?.role === "agent" ? closingText(last.step.outputMessages()) : undefined;
    const pausedAt = this.#pausedAt.get(this.#subAgentOf.has(last) ? last : undefined);
    const isPaused = pausedAt !== undefined && pausedAt >= (lastCall?.span.startNs ?? 0n);
    const output = answered ?? answerIn(lastCall?.step.outputMessages());
    const verdict = judgeRun(last, { lastCall, output, isPaused });
    const related = verdict.outcome === "failed" && last.step?.role === "agent" ? last.step.relatedError : undefined;
    const error = errorOf(last, verdict) ?? (lastCall && errorOf(lastCall, verdict)) ?? related;
    return { ...verdict, input: asked ?? userText(models[0]?.step.inputMessages()), output, error };
  }

  modelCalls(): ModelCall[] {
    return this.models.map((node) => {
      const verdict = judgeModelCall(node);
      const { provider, model } = node.step;
      return {
        provider: provider ?? null,
        model: model ?? null,
        usage: usageOf(node.step),
        cost_usd: null,
        output: assistantText(node.step.outputMessages()) ?? null,
        tool_call_ids: this.#toolCallIds.get(node) ?? null,
        ...this.#call(node, verdict, errorOf(node, verdict)),
      };
    });
  }

  toolCalls(agent: string, rules: readonly RuleDefinition[]): ToolCall[] {
    return this.#tools.map((node) => {
      const { span, step } = node;
      const judgement = judgeTool(span, step, rulesFor(rules, agent, step.name));
      return {
        name: step.name,
        call_id: step.callId ?? null,
        arguments: withoutMemoryBlocks(step.arguments) ?? null,
        result: withoutMemoryBlocks(step.result) ?? null,
        exit_code: judgement.exitCode ?? null,
        ...this.#call(node, judgement, withoutMemoryBlocks(judgement.error)),
      };
    });
  }

  subAgents(): SubAgent[] {
    return this.#ordered.filter(hasRole("agent")).map((node) => {
      const run = this.run(node, node, this.ownModels(node));
      return {
        name: node.step.name ?? null,
        input: run.input ?? null,
        output: run.output ?? null,
        ...this.#call(node, run, run.error),
      };
    });
  }

  #call(
    node: Node,
    { outcome, evidence }: Verdict,
    error: string | undefined,
  ): Omit<SubAgent, "name" | "input" | "output"> {
    const { spanId } = node.span;
    const { startNs = node.span.startNs, endNs = node.span.endNs } = node;
    const hasSpan = !(node.step?.role === "tool" && node.step.isRecovered);
    return {
      outcome,
      evidence,
      error: error ?? null,
      span_id: hasSpan ? spanId : null,
      sub_agent: this.#subAgentOf.get(node)?.span.spanId ?? null,
      started_at: isoOf(millisecondsOf(startNs)),
      duration_ms: hasSpan ? millisecondsBetween(startNs, endNs) : null,
    };
  }
}
