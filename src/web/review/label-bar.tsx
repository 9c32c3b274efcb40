import { type KeyboardEvent, type ReactNode, useState } from "react";
import { describeProgress } from "../../api/review-text.ts";
import { MAX_TEXT_LENGTH } from "../../model/feedback.ts";
import { REVIEW_KEYS, type ReviewAction } from "../../model/review.ts";
import { Checkbox, TextArea } from "../components/form.tsx";
import { Failure } from "../components/states.tsx";
import { takeFocus } from "../lib/focus.ts";
import { useShortcuts } from "./shortcuts.ts";
import type { Review } from "./use-review.ts";

const NAMES: Record<ReviewAction, string> = {
  good: "Good",
  bad: "Bad",
  correct: "Correct",
  comment: "Comment",
  task: "Make a task",
  skip: "Skip",
  back: "Back",
};

const FIELDS = {
  correction: { label: "What the answer should have been", submit: "Label it bad, with this correction" },
  comment: { label: "Your comment", submit: "Keep the comment" },
};

function Editor({ field, review }: { field: keyof typeof FIELDS; review: Review }): ReactNode {
  const { draft, change, keep, assignment } = review;
  const [before] = useState(draft[field]);
  const cancel = (): void => change({ [field]: before, editing: undefined });
  function onKeyDown(event: KeyboardEvent): void {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") cancel();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    keep();
  }
  return (
    <>
      <TextArea
        ref={takeFocus}
        label={FIELDS[field].label}
        hint={`Shift+Enter starts a new line.${field === "comment" && !assignment?.label ? " It is saved with your label." : ""}`}
        className="growing"
        maxLength={MAX_TEXT_LENGTH}
        value={draft[field]}
        onChange={({ target }) => change({ [field]: target.value })}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <button type="button" className="button primary" onClick={keep}>
          {FIELDS[field].submit} <kbd>Enter</kbd>
        </button>
        <button type="button" className="button" onClick={cancel}>
          Cancel <kbd>Esc</kbd>
        </button>
      </div>
    </>
  );
}

export function LabelBar({ review }: { review: Review }): ReactNode {
  const { assignment, draft, said, error, can, act } = review;
  // Speech input types letters too, so single keys must be something that one can switch off.
  const [hasKeys, setKeys] = useState(true);
  useShortcuts(hasKeys && !draft.editing, act);
  return (
    <section className="card label-bar stack" aria-label="Your label">
      <Failure error={error} />
      {draft.editing ? (
        <Editor field={draft.editing} review={review} />
      ) : (
        <div className="row">
          {(Object.keys(NAMES) as ReviewAction[]).map((action) => (
            <button
              key={action}
              type="button"
              className="button"
              aria-keyshortcuts={hasKeys ? REVIEW_KEYS[action] : undefined}
              aria-pressed={action === "task" ? draft.task : undefined}
              aria-disabled={!can(action)}
              onClick={() => act(action)}
            >
              {NAMES[action]} {hasKeys && <kbd aria-hidden>{REVIEW_KEYS[action]}</kbd>}
            </button>
          ))}
          <span className="grow" />
          <Checkbox label="Shortcuts" checked={hasKeys} onChange={({ target }) => setKeys(target.checked)} />
        </div>
      )}
      {(["correction", "comment"] as const).map(
        (field) =>
          draft[field] &&
          draft.editing !== field && (
            <p key={field} className="cut">
              <span className="muted">Your {field}:</span> {draft[field]}
            </p>
          ),
      )}
      <small role="status">
        {said} {assignment?.turn && describeProgress(assignment.queue)}
      </small>
    </section>
  );
}
