import { useVirtualizer } from "@tanstack/react-virtual";
import { ChevronRight } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { titleOf } from "../../api/turn-steps.ts";
import type { Step } from "../../api/turns.ts";
import { Card } from "../components/layout.tsx";
import { OutcomeIcon } from "../components/outcomes.tsx";
import { formatLatency, plural } from "../lib/format.ts";
import { type SpanRow, unfolded } from "../lib/span-rows.ts";
import { SpanDetails } from "./span-details.tsx";
import { RoleIcon, TimeBar } from "./step-parts.tsx";

const ROW_HEIGHT = 30;
const INDENT = 16;
const MAX_INDENTS = 10;

interface Props {
  turnId: string;
  /** In tree order, and not empty. */
  rows: SpanRow[];
  /** What the trajectory made of each span, by its id. */
  steps: Map<string, Step>;
  /** Stands below the rows. */
  children?: ReactNode;
}

function extentOf(rows: SpanRow[]): { origin: number; total: number } {
  const origin = rows.reduce((least, { start }) => Math.min(least, start), Number.POSITIVE_INFINITY);
  return { origin, total: rows.reduce((most, { start, duration }) => Math.max(most, start - origin + duration), 0) };
}

/** Only the rows in sight are in the page. Arrow keys move and fold, as in any tree. */
export function Waterfall({ turnId, rows, steps, children }: Props): ReactNode {
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  // By id, since the rows are made anew whenever more spans arrive.
  const [chosenId, setChosenId] = useState<string>();
  const visible = useMemo(() => unfolded(rows, folded), [rows, folded]);
  const { origin, total } = useMemo(() => extentOf(rows), [rows]);
  const index = Math.max(
    0,
    visible.findIndex(({ span }) => span.spanId === chosenId),
  );
  const selected = visible[index] as SpanRow;
  const topDepth = rows[0]?.depth ?? 0;

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: visible.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 12,
  });
  useEffect(() => list.scrollToIndex(index), [list, index]);

  const choose = ({ span }: SpanRow): void => setChosenId(span.spanId);
  const toggle = ({ span }: SpanRow): void => setFolded(folded.symmetricDifference(new Set([span.spanId])));
  function onKeyDown(event: KeyboardEvent): void {
    const isFolded = folded.has(selected.span.spanId);
    const moveTo = (target: number): void => choose(visible[target] ?? selected);
    const actions: Record<string, () => void> = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      Home: () => moveTo(0),
      End: () => moveTo(visible.length - 1),
      ArrowRight: () => (isFolded ? toggle(selected) : moveTo(selected.hasChildren ? index + 1 : index)),
      ArrowLeft: () => (selected.hasChildren && !isFolded ? toggle(selected) : choose(selected.parent ?? selected)),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  const parents = rows
    .filter(({ hasChildren, depth }) => hasChildren && depth > topDepth)
    .map(({ span }) => span.spanId);
  // Rows that were made from steps stand below one for the turn itself.
  const shown = selected.resource ? plural(rows.length, "span") : plural(rows.length - 1, "step");
  const foldAll = (parents.length > 0 || folded.size > 0) && (
    <button type="button" className="button small" onClick={() => setFolded(new Set(folded.size > 0 ? [] : parents))}>
      {folded.size > 0 ? "Unfold all" : "Fold all"}
    </button>
  );
  return (
    <div className="with-aside wide-aside">
      <Card title={`${shown} over ${formatLatency(total)}`} actions={foldAll} flush>
        <div
          ref={scroller}
          className="waterfall"
          role="tree"
          aria-label="Spans"
          aria-activedescendant={`span-${selected.span.spanId}`}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          <div style={{ height: list.getTotalSize() }}>
            {list.getVirtualItems().map((item) => {
              const row = visible[item.index] as SpanRow;
              const { spanId, name } = row.span;
              const step = steps.get(spanId);
              const depth = row.depth - topDepth;
              return (
                // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree takes the keys and the focus
                <div
                  key={spanId}
                  id={`span-${spanId}`}
                  role="treeitem"
                  aria-level={depth + 1}
                  aria-selected={row === selected}
                  aria-expanded={row.hasChildren ? !folded.has(spanId) : undefined}
                  style={{ top: item.start, height: ROW_HEIGHT }}
                  onClick={({ target }) => {
                    choose(row);
                    if ((target as Element).closest(".chevron")) toggle(row);
                  }}
                >
                  <span className="span-name" style={{ paddingLeft: Math.min(depth, MAX_INDENTS) * INDENT }}>
                    <span className="span-toggle">{row.hasChildren && <ChevronRight className="chevron" />}</span>
                    <RoleIcon of={step?.role ?? "other"} />
                    <span className="cut" title={name}>
                      {step ? titleOf(step) : name}
                    </span>
                    {step && step.outcome !== "ok" && <OutcomeIcon outcome={step.outcome} />}
                  </span>
                  <TimeBar
                    className={`role-${step?.role ?? "other"} is-${step?.outcome ?? "ok"}`}
                    start={row.start - origin}
                    duration={row.duration}
                    total={total}
                  />
                  <span className="duration">{formatLatency(row.duration)}</span>
                </div>
              );
            })}
          </div>
        </div>
        {children}
      </Card>
      <SpanDetails key={selected.span.spanId} turnId={turnId} row={selected} step={steps.get(selected.span.spanId)} />
    </div>
  );
}
