import type { ReleaseContent } from "../domain/release.ts";
import type { VerdictEvidence } from "../loop/cycles/conclude.ts";
import { CONCERNS } from "../releases/release.ts";
import type { ReleaseDetail, ReleaseView } from "../releases/view.ts";
import { describeGates } from "./cycle-text.ts";
import { describeDifference } from "./lesson-text.ts";
import { type Fact, factLines, quoted } from "./output.ts";
import { ownCommand } from "./own-command.ts";

export function summariseContent({ prompt, model, lessons_digest }: ReleaseContent): string {
  const modelText =
    model &&
    ("provider" in model ? `model ${model.provider}/${model.name}` : `model ${model.name} at ${model.base_url}`);
  return (
    [prompt && `prompt (${prompt.mode})`, modelText, lessons_digest && "lessons"].filter(Boolean).join(" + ") ||
    "nothing of its own"
  );
}

export function summariseDecision({ decision, status }: ReleaseView): string | null {
  if (!decision) return null;
  const despite = decision.acknowledged.length > 0 ? ` despite ${decision.acknowledged.join(", ")}` : "";
  return `${status === "rejected" ? "rejected" : "approved"} by ${decision.by}${despite}${decision.reason ? `: ${decision.reason}` : ""}`;
}

/** All that an operator should see before approving. The prompt is shown whole. */
export function describeRelease(release: ReleaseDetail): string {
  const facts: Fact[] = [
    ["Release", `${release.id} for ${release.agent}, ${release.status}`],
    ["Digest", release.digest],
    ["Changes", summariseContent(release)],
    ["Lessons", release.lessons.total > 0 ? `${release.lessons.total} in all` : null],
    ["Proposed", `${release.created_at} by ${release.created_by}`],
    ["Note", release.note],
    ["Verdict", release.verdict?.verdict ?? "not evaluated"],
    ["Baseline", `${release.baseline.state}: ${release.baseline.reason}`],
    ["Decision", summariseDecision(release)],
    ...release.concerns.map((concern): Fact => ["Concern", `${concern}: ${CONCERNS[concern]}`]),
  ];
  const prompt = release.prompt ? ["", quoted(release.prompt.text)] : [];
  const gates = (release.verdict?.evidence as VerdictEvidence | undefined)?.gates;
  return [
    ...factLines(facts),
    ...(gates ? ["", describeGates(gates)] : []),
    ...prompt,
    ...describeDifference(release.lessons),
  ].join("\n");
}

export const describeCandidate = (release: ReleaseDetail): string =>
  `${describeRelease(release)}\n\nApprove it with: ${ownCommand(`release approve ${release.id}`)}`;
