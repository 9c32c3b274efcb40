import { withoutLearnedContext } from "../../model/learned-context.ts";

function holdsBlock(value: unknown): boolean {
  if (typeof value === "string") return withoutLearnedContext(value).length < value.length;
  return typeof value === "object" && value !== null && Object.values(value).some(holdsBlock);
}

/**
 * A value without learned context in any of its text. The memory tools answer in blocks, and other emitters record
 * those, but one user's memories must reach no lesson, task or export. Only what holds a block is copied.
 */
export function withoutMemoryBlocks<T>(value: T): T {
  if (typeof value === "string") return withoutLearnedContext(value) as T;
  if (!holdsBlock(value)) return value;
  if (Array.isArray(value)) return value.map(withoutMemoryBlocks) as T;
  return Object.fromEntries(
    Object.entries(value as object).map(([name, item]) => [name, withoutMemoryBlocks(item)]),
  ) as T;
}
