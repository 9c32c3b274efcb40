import { Fragment, type ReactNode, useMemo, useState } from "react";
import { revealed } from "../../lib/revealed.ts";
import { type Stretch, stretchesOf } from "../lib/diff-stretches.ts";
import { plural } from "../lib/format.ts";
import { keyed } from "../lib/keyed.ts";

const TAGS = { added: "ins", removed: "del", kept: "span", folded: "span" } as const;

function Lines({ kind, lines }: Stretch): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const Line = TAGS[kind];
  const shown = kind === "folded" && !isOpen ? [] : keyed(lines.map((pieces) => ({ pieces })));
  return (
    <>
      {kind === "folded" && (
        <button type="button" className="unchanged" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
          {isOpen ? "Hide" : "Show"} {plural(lines.length, "unchanged line")}
        </button>
      )}
      {shown.map(({ key, pieces }) => (
        <Line key={key}>
          {keyed(pieces).map(({ key, text, differs }) => {
            const Words = differs ? "mark" : Fragment;
            return <Words key={key}>{revealed(text)}</Words>;
          })}
        </Line>
      ))}
    </>
  );
}

export function TextDiff({ name, before, after }: { name: string; before: string; after: string }): ReactNode {
  const stretches = useMemo(() => keyed(stretchesOf(before, after)), [before, after]);
  return (
    <div className="captured">
      <span className="label">{before === after ? `${name} (unchanged)` : name}</span>
      <div className="diff">
        {stretches.map(({ key, ...stretch }) => (
          <Lines key={key} {...stretch} />
        ))}
      </div>
    </div>
  );
}
