import type { ReactNode } from "react";
import type { ReleaseContent } from "../../model/release.ts";
import { TextDiff } from "../components/text-diff.tsx";
import { PromptDiff } from "./prompt-diff.tsx";

/** Null is the agent without a release. */
type Content = { prompt: ReleaseContent["prompt"]; model: object | null } | null;

function partsOf(content: Content): Record<string, string> {
  const { prompt, model } = content ?? {};
  const applies = prompt?.mode === "replace" ? "Replaces the agent's own prompt" : "Added to the agent's own prompt";
  return {
    "How the prompt applies": prompt ? applies : "",
    Model: Object.entries(model ?? {})
      .map(([name, value]) => `${name}: ${value}`)
      .join("\n"),
  };
}

/** How the prompt and the model differ between two releases. */
export function ContentDiff({ agent, from, to }: { agent: string; from: Content; to: Content }): ReactNode {
  const [before, after] = [partsOf(from), partsOf(to)];
  return (
    <>
      <PromptDiff agent={agent} name="Prompt" from={from?.prompt ?? null} to={to?.prompt ?? null} />
      {Object.keys(after)
        .filter((name) => before[name] || after[name])
        .map((name) => (
          <TextDiff key={name} name={name} before={before[name] ?? ""} after={after[name] ?? ""} />
        ))}
    </>
  );
}
