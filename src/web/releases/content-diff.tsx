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

function linesOf(before: string, after: string): ReactNode[] {
  const [old, wanted] = [before && `${before}\n`, after && `${after}\n`];
  const changes = diffLines(old, wanted, { timeout: DIFF_TIMEOUT_MS }) ?? [
    { value: old, added: false, removed: true },
    { value: wanted, added: true, removed: false },
  ];
  let number = 0;
  return changes.flatMap(({ value, added, removed }) => {
    const [Line, lines] = [added ? "ins" : removed ? "del" : "span", value.split("\n").slice(0, -1)] as const;
    return lines.map((text) => <Line key={number++}>{revealed(text)}</Line>);
  });
}

export const TextDiff = ({ name, before, after }: { name: string; before: string; after: string }): ReactNode => (
  <div className="captured">
    <span className="label">{name}</span>
    <div className="diff">{useMemo(() => linesOf(before, after), [before, after])}</div>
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
