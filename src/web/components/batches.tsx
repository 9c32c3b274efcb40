import { type ReactNode, useState } from "react";
import { formatCount } from "../lib/format.ts";

interface InBatchesProps<Item> {
  items: Item[];
  size: number;
  children(shown: Item[]): ReactNode;
}

/** Renders a long list a batch at a time. */
export function InBatches<Item>({ items, size, children }: InBatchesProps<Item>): ReactNode {
  const [count, setCount] = useState(size);
  const left = items.length - count;
  return (
    <>
      {children(items.slice(0, count))}
      {left > 0 && (
        <button type="button" className="button more" onClick={() => setCount(count + size)}>
          Show {Math.min(size, left)} more{left > size && ` of ${formatCount(left)}`}
        </button>
      )}
    </>
  );
}
