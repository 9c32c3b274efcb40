import {
  describeConcern,
  describeWithdrawn,
  marginWarning,
  OVERTAKEN,
  verdictLabel,
} from "../../../api/release-text.ts";
import type { ReleaseDetail, ReleaseView } from "../../../api/releases.ts";
import { type Fact, factLines, quotedWhole } from "../../../lib/terminal/output.ts";
import { ownCommand } from "../../../lib/terminal/own-command.ts";
import type { ReleaseContent } from "../../../model/release.ts";
import { describeDifference, describeGates } from "./evidence-text.ts";

const summariseModel = (model: ReleaseContent["model"] | undefined): string | null | undefined =>
  model &&
  ("provider" in model
    ? `model ${model.provider}/${model.name}`
    : `model ${model.name} at ${model.base_url}${model.weights_digest ? `, with the weights ${model.weights_digest}` : ""}`);

export function summariseContent({ prompt, model, lessons_digest }: ReleaseContent): string {
  const modelText = summariseModel(model);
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
  const { replaces, lessons } = release;
  const waits = release.status === "candidate";
  const [oldModel, oldPrompt] = [summariseModel(replaces?.model), replaces?.prompt?.text];
  const facts: Fact[] = [
    ["Release", `${release.id} for ${release.agent}, ${release.status}`],
    ["Digest", release.digest],
    ["Changes", summariseContent(release)],
    ["Ends", oldModel === summariseModel(release.model) ? null : oldModel],
    ["Lessons", lessons.total > 0 ? `${lessons.total} in all` : null],
    ["Ranker", lessons.ranker && `${lessons.ranker.id}${lessons.keeps_ranker ? ", unchanged" : ""}`],
    ["Proposed", `${release.created_at} by ${release.created_by}`],
    ["Note", release.note],
    ["Verdict", release.verdict ? verdictLabel(release.verdict) : "not evaluated"],
    ["Margin", marginWarning(release.verdict)],
    ["Baseline", `${release.baseline.state}: ${release.baseline.reason}`],
    ["Decision", summariseDecision(release)],
    ...release.concerns.map((concern): Fact => ["Concern", `${concern}: ${describeConcern(concern, release.verdict)}`]),
    ["Warning", waits && release.base_generation !== release.generation ? OVERTAKEN : null],
    ["Blocked", waits && lessons.withdrawn.length > 0 ? describeWithdrawn(lessons.withdrawn) : null],
  ];
  const prompt = release.prompt ? ["", quotedWhole(release.prompt.text)] : [];
  const ended = oldPrompt && oldPrompt !== release.prompt?.text ? ["", "Ends the prompt:", quotedWhole(oldPrompt)] : [];
  const gates = release.verdict?.evidence.gates;
  return [
    ...factLines(facts),
    ...(gates ? ["", describeGates(gates)] : []),
    ...prompt,
    ...ended,
    ...describeDifference(lessons),
  ].join("\n");
}

export const describeCandidate = (release: ReleaseDetail): string =>
  `${describeRelease(release)}\n\nApprove it with: ${ownCommand(`release approve ${release.id}`)}`;
