import type { Span } from "../otlp/span.ts";
import type { Aside, Step } from "./step.ts";

export interface Node<S extends Step | undefined = Step | undefined> {
  span: Span;
  step: S;
  aside?: Aside;
  dialect?: string;
  parent?: Node;
  children: Node[];
}

export type NodeOf<Role extends Step["role"]> = Node<Extract<Step, { role: Role }>>;

export const hasRole =
  <Role extends Step["role"]>(role: Role) =>
  (node: Node): node is NodeOf<Role> =>
    node.step?.role === role;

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
export function dismiss(node: Node): void {
  node.step = undefined;
}
