import { diffLines } from "diff";
import { type ReactNode, useMemo } from "react";
import { revealed } from "../../lib/revealed.ts";
import type { ReleaseContent } from "../../model/release.ts";

/** Past this the two texts are shown whole, one as removed and one as added. */
const DIFF_TIMEOUT_MS = 1000;

type Content = Partial<ReleaseContent> | null;

function partsOf(content: Content): Record<string, string> {
  const { prompt, model } = content ?? {};
  const applies = prompt?.mode === "replace" ? "Replaces the agent's own prompt" : "Added to the agent's own prompt";
  return {
    Prompt: prompt?.text ?? "",
    "How the prompt applies": prompt ? applies : "",
    Model: Object.entries(model ?? {})
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n"),
  };
}

function Lines({ before, after }: { before: string; after: string }): ReactNode {
  const lines = useMemo(() => {
    const [old, wanted] = [before && `${before}\n`, after && `${after}\n`];
    const changes = diffLines(old, wanted, { timeout: DIFF_TIMEOUT_MS }) ?? [
      { value: old, added: false, removed: true },
      { value: wanted, added: true, removed: false },
    ];
    return changes
      .flatMap(({ value, added, removed }) =>
        value
          .split("\n")
          .slice(0, -1)
          .map((text) => ({ text, added, removed })),
      )
      .map((line, number) => ({ ...line, number }));
  }, [before, after]);
  return (
    <div className="diff">
      {lines.map(({ text, added, removed, number }) => {
        const Line = added ? "ins" : removed ? "del" : "span";
        return <Line key={number}>{revealed(text)}</Line>;
      })}
    </div>
  );
}

export const TextDiff = ({ name, ...texts }: { name: string; before: string; after: string }): ReactNode => (
  <div className="captured">
    <span className="label">{name}</span>
    <Lines {...texts} />
  </div>
);

/** How the prompt and the model differ between two releases, with the unchanged lines around it. Null is the agent without a release. */
export function ContentDiff({ from, to }: { from: Content; to: Content }): ReactNode {
  const [before, after] = [partsOf(from), partsOf(to)];
  return Object.keys(after)
    .filter((name) => before[name] || after[name])
    .map((name) => (
      <TextDiff
        key={name}
        name={before[name] === after[name] ? `${name} (unchanged)` : name}
        before={before[name] ?? ""}
        after={after[name] ?? ""}
      />
    ));
}
