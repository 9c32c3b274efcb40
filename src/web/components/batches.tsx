import { type ReactNode, useState } from "react";
import { formatCount, plural } from "../lib/format.ts";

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

/** Renders the end of a conversation, and its start on request. What is added to it meanwhile hides nothing more. */
export function Latest<Item>({ items, size, children }: InBatchesProps<Item>): ReactNode {
  const [earlier] = useState(Math.max(0, items.length - size));
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      {earlier > 0 && !isOpen && (
        <button type="button" className="button small more" onClick={() => setOpen(true)}>
          Show {plural(earlier, "earlier message")}
        </button>
      )}
      {children(isOpen ? items : items.slice(earlier))}
    </>
  );
}
