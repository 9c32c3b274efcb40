// What each span stands for, and the tree that the spans of a trace form.

import type { TurnKind } from "../model/attributes.ts";
import type { Verdict } from "../model/outcome.ts";
import type { LogRecord, Place } from "../otlp/logs.ts";
import type { Span } from "../otlp/span.ts";
import type { Message } from "./content/messages.ts";
import type { ResultFacts } from "./content/result-facts.ts";
import type { Tokens } from "./tokens.ts";

interface Facts {
  /** An outcome that the dialect marks by something other than span status. */
  flagged?: Verdict;
  error?: string;
  /** The library sets status OK on everything that did not throw. */
  okMeansReturned?: boolean;
  /** The emitter cut this span's content. */
  truncated?: boolean;
}

/** Messages are parsed on demand: model spans often repeat a long history that nobody asks for. */
export interface Exchange extends Tokens {
  inputMessages(): Message[] | undefined;
  outputMessages(): Message[] | undefined;
  /** The output closed with text, which was dropped at ingest. */
  hasDroppedAnswer?: boolean;
  provider?: string;
  model?: string;
  systemPrompt?(): string | undefined;
  toolDefinitions?(): unknown[] | undefined;
}

export interface AgentStep extends Facts, Exchange {
  role: "agent";
  name?: string;
  /**
   * Set where a library marks a run and its plumbing alike, so that only a span's place tells which it is.
   * Directly inside an agent none is an agent. Elsewhere a `run` is one, a `chain` is one if it failed or holds
   * calls, and a `node` only if it also runs inside a tool.
   */
  markedAs?: "run" | "chain" | "node";
  /** Agent spans with the same value are attempts at one turn. */
  attemptOf?: string;
  /** It goes on where the span before it stopped, and is no new attempt. */
  isSequel?: boolean;
  /** An error that another span of this run reports. It counts if the run has no answer. */
  relatedError?: string;
  kind?: TurnKind;
  channel?: string;
}

export interface ModelStep extends Facts, Exchange {
  role: "model";
  finishReason?: string;
  responseId?: string;
  /** A call at the side, such as for a title or a router. It costs tokens, but makes no turn and speaks for none. */
  isAside?: boolean;
  /** The end of `inputMessages`, where that can be had for less. */
  latestInput?(): Message[] | undefined;
}

/** At least the latest round of what a model was sent. */
export const latestInputOf = (step: ModelStep | undefined): Message[] | undefined =>
  step?.latestInput?.() ?? step?.inputMessages();

export interface ToolStep extends Facts {
  role: "tool";
  name: string;
  /** `name` is a placeholder, to be replaced by the name that the model asked for. */
  isUnnamed?: boolean;
  callId?: string;
  /** The id under which the model asked for this call, where it went through a wrapper tool. */
  wrapperCallId?: string;
  /** Undefined when not captured. */
  arguments?: unknown;
  result?: unknown;
  exitCode?: number;
  /** What is left of a result, and of a command, that were dropped at ingest. */
  resultFacts?: ResultFacts;
  program?: string;
  /** The span is a protocol's, and a framework may report the same call around it. */
  isTransport?: boolean;
  /** The call left no span, and is known from the messages alone. */
  isRecovered?: boolean;
}

/** What one span stands for, in terms that no longer depend on who emitted it. */
export type Step = AgentStep | ModelStep | ToolStep;

/** A dialect's span that is no step and makes no turn. Its messages may hold the result of a call without a span. */
export interface OtherSpan extends Pick<Facts, "flagged" | "error"> {
  role: "other";
  /** What runs below it judges the agent, or serves it as a tool does. Neither speaks for it. */
  holds?: "judge" | "helper";
  messages?(): Message[] | undefined;
}

export interface Dialect {
  name: string;
  /** Where a log record is kept. Null for one that is not, and undefined for one that it does not know. */
  place?(record: LogRecord): Place | null | undefined;
  /** Undefined for a span that is not this dialect's. */
  read(span: Span): Step | OtherSpan | undefined;
  /** Completes steps with what their neighbours hold. `nodes` are this dialect's in one trace, in start order. */
  arrange?(nodes: Node[]): void;
}

export interface Node<S extends Step | undefined = Step | undefined> {
  span: Span;
  step: S;
  other?: OtherSpan;
  dialect?: string;
  parent?: Node;
  children: Node[];
  /** Where other log records show that its step began earlier or ended later than its own does. */
  startNs?: bigint;
  endNs?: bigint;
  /** Other reports of the same call, which this one stands for. */
  duplicates?: Node[];
}

export type NodeOf<Role extends Step["role"]> = Node<Extract<Step, { role: Role }>>;

export const hasRole =
  <Role extends Step["role"]>(role: Role) =>
  (node: Node): node is NodeOf<Role> =>
    node.step?.role === role;

export const isAside = ({ step }: Node): boolean => step?.role === "model" && step.isAside === true;

/** A node and all below it, parents first. No recursion: a chain of spans can be deeper than the stack. */
export function subtree(top: Node, descendsInto: (node: Node) => boolean = () => true): Node[] {
  const nodes = [top];
  for (const node of nodes) {
    if (descendsInto(node)) for (const child of node.children) nodes.push(child);
  }
  return nodes;
}

export const subtrees = (tops: Node[]): Node[] =>
  tops.length === 1 ? subtree(tops[0] as Node) : tops.flatMap((top) => subtree(top));

/** Each of `nodes`, which come parents first, with the nearest span above it that is a step by then. */
export function* withStepAbove(nodes: Node[]): Generator<[Node, Node | undefined]> {
  const aboveOf = new Map<Node | undefined, Node | undefined>();
  for (const node of nodes) {
    const above = node.parent?.step ? node.parent : aboveOf.get(node.parent);
    if (node.children.length > 0) aboveOf.set(node, above);
    yield [node, above];
  }
}

/** For a span that turned out to be plumbing, or a second report of another. It stays in the tree. */
export function dropStep(node: Node): void {
  node.step = undefined;
}
