// Finds the field of a form that each part of a refusal is about.
import { describeProblems, type FieldProblem, Refusal } from "../../lib/errors.ts";

export interface Placed {
  byField: Map<string, string>;
  /** What concerns no field of this form. */
  rest: string;
}

const CONTROLS = "input, textarea, select";

const fieldsOf = (form: HTMLFormElement): HTMLElement[] => [...form.querySelectorAll<HTMLElement>("[data-field]")];

/** The browser's own findings would otherwise show in a bubble that fades. */
export function requireValid(form: HTMLFormElement): void {
  const fields = [...form.querySelectorAll<HTMLInputElement>(CONTROLS)].flatMap((control) => {
    // To the browser, spaces fill a required field.
    const isBlank = control.required && control.value.trim() === "";
    const message = control.validationMessage || (isBlank && "must not be blank");
    const field = control.closest<HTMLElement>("[data-field]")?.dataset.field ?? control.name;
    return message ? [{ field, message }] : [];
  });
  if (fields.length > 0) throw new Refusal("invalid", describeProblems(fields), { fields });
}

/** `prices.gpt.input` goes to the field of that name, or else to `prices.gpt`, or else to `prices`. */
export function placeProblems(
  { message, fields = [] }: Error & { fields?: FieldProblem[] },
  form: HTMLFormElement,
  renamed: Record<string, string> = {},
): Placed {
  const names = new Set(fieldsOf(form).map(({ dataset }) => dataset.field));
  const byField = new Map<string, string>();
  const unplaced: FieldProblem[] = [];
  for (const problem of fields) {
    const name = problem.field
      .split(".")
      .map((_, last, parts) => parts.slice(0, last + 1).join("."))
      .map((path) => renamed[path] ?? path)
      .findLast((candidate) => names.has(candidate));
    if (!name) unplaced.push(problem);
    else if (!byField.has(name)) byField.set(name, problem.message);
  }
  return { byField, rest: byField.size > 0 ? describeProblems(unplaced) : message };
}

export function focusField(form: HTMLFormElement, names: string[]): void {
  const first = fieldsOf(form).find(({ dataset }) => names.includes(dataset.field ?? ""));
  first?.querySelector<HTMLElement>(CONTROLS)?.focus();
}
