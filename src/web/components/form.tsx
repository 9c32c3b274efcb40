import { type ComponentProps, createContext, type MouseEvent, type ReactNode, use, useId, useState } from "react";
import { useSubmit } from "../api/submit.ts";
import { fullSentence } from "../lib/format.ts";
import { focusField, type Placed, placeProblems, requireValid } from "./form-problems.ts";
import { Notice } from "./states.tsx";

export interface Values {
  /** What was typed, or undefined for a blank. */
  text(name: string): string | undefined;
  /** Null for a blank. */
  number(name: string): number | null;
  file(name: string): File;
  /** The values of the ticked boxes. */
  all(name: string): string[];
}

function valuesOf(form: HTMLFormElement): Values {
  const data = new FormData(form);
  const all = (name: string): string[] => data.getAll(name).map(String);
  const text = (name: string): string | undefined => all(name).find((value) => value.trim() !== "");
  const number = (name: string): number | null => (text(name) === undefined ? null : Number(text(name)));
  return { all, text, number, file: (name) => data.get(name) as File };
}

export interface FormProps {
  submit: string;
  danger?: boolean;
  /** May throw `invalidField(name, …)`, as the service does. */
  action(values: Values): Promise<unknown>;
  /** Said once the action has worked, until something is changed. */
  success?: string;
  /** The names of inputs by the API's paths, where the two differ. */
  fields?: Record<string, string>;
  onCancel?(): void;
  onChange?(values: Values): void;
  children: ReactNode;
}

const Problems = createContext<Placed["byField"]>(new Map());

/** The second click of a double click may land on the next step's button. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.preventDefault();
}

/** Pending, then success or a refusal. A refusal stays until the next try, and what was typed is kept. */
export function Form({ submit, danger, action, success, fields, onCancel, onChange, children }: FormProps): ReactNode {
  const [refusal, setRefusal] = useState<Placed>();
  const submission = useSubmit(async (form: HTMLFormElement) => {
    setRefusal(undefined);
    try {
      requireValid(form);
      await action(valuesOf(form));
    } catch (error) {
      const placed = placeProblems(error as Error, form, fields);
      setRefusal(placed);
      focusField(form, [...placed.byField.keys()]);
      throw error;
    }
  });
  const { isPending, isSuccess } = submission;
  return (
    <form
      className="stack"
      noValidate
      aria-busy={isPending}
      onChange={({ currentTarget }) => {
        submission.noteChange();
        onChange?.(valuesOf(currentTarget));
      }}
      onSubmit={(event) => {
        event.preventDefault();
        submission.submit(event.currentTarget);
      }}
    >
      <Problems value={refusal?.byField ?? new Map()}>{children}</Problems>
      {refusal?.rest && <Notice tone="failed">{fullSentence(refusal.rest)}</Notice>}
      {success && isSuccess && <Notice tone="ok">{success}</Notice>}
      <div className="row form-actions">
        {onCancel && (
          <button type="button" className="button" disabled={isPending} onClick={onCancel}>
            Cancel
          </button>
        )}
        <button
          type="submit"
          className={`button ${danger ? "danger" : "primary"}`}
          aria-disabled={isPending}
          onClick={ignoreSecondClick}
        >
          {submit}
        </button>
      </div>
    </form>
  );
}

interface Labelled {
  label: string;
  hint?: string;
}

const Problem = ({ id, text }: { id?: string; text: string | undefined }): ReactNode =>
  text && (
    <p id={id} className="problem tone-failed" role="alert">
      {fullSentence(text)}
    </p>
  );

interface FieldProps extends Labelled {
  name?: string;
  control(link: { id: string; "aria-describedby"?: string; "aria-invalid"?: true }): ReactNode;
}

function Field({ label, hint, name = "", control }: FieldProps): ReactNode {
  const [id, hintId, problemId] = [useId(), useId(), useId()];
  const problem = use(Problems).get(name);
  const describedBy = [problem && problemId, hint && hintId].filter(Boolean).join(" ");
  return (
    <div className="field" data-field={name}>
      <label htmlFor={id}>{label}</label>
      {control({ id, "aria-describedby": describedBy || undefined, "aria-invalid": problem ? true : undefined })}
      <Problem id={problemId} text={problem} />
      {hint && <small id={hintId}>{hint}</small>}
    </div>
  );
}

/** Boxes or rows that are one field to the service. */
export const Group = ({ legend, name, children }: { legend: string; name: string; children: ReactNode }): ReactNode => (
  <fieldset data-field={name}>
    <legend>{legend}</legend>
    {children}
    <Problem text={use(Problems).get(name)} />
  </fieldset>
);

export const Input = ({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode => (
  <Field
    label={label}
    hint={hint}
    name={props.name}
    control={(link) => <input autoComplete="off" {...link} {...props} />}
  />
);

export const NumberInput = ({
  defaultValue,
  ...props
}: Labelled & Omit<ComponentProps<"input">, "defaultValue"> & { defaultValue: number | null }): ReactNode => (
  <Input type="number" min={0} defaultValue={defaultValue ?? ""} {...props} />
);

interface SectionProps {
  title: string;
  about: string;
  children: ReactNode;
}

/** A part of a long form, with what it is about beside its fields. */
export const Section = ({ title, about, children }: SectionProps): ReactNode => (
  <div className="form-section">
    <div>
      <h3>{title}</h3>
      <p className="muted">{about}</p>
    </div>
    <div className="stack">{children}</div>
  </div>
);

export const TextArea = ({ label, hint, ...props }: Labelled & ComponentProps<"textarea">): ReactNode => (
  <Field label={label} hint={hint} name={props.name} control={(link) => <textarea rows={2} {...link} {...props} />} />
);

/** Pairs of a value and its label. */
export type Choices = (readonly [value: string, label: string])[];

export const choicesOf = (values: readonly string[] = []): Choices => values.map((value) => [value, value]);

export const Options = ({ of }: { of: Choices }): ReactNode =>
  of.map(([value, label]) => (
    <option key={value} value={value}>
      {label}
    </option>
  ));

export const Select = ({
  label,
  hint,
  choices,
  ...props
}: Labelled & { choices: Choices } & ComponentProps<"select">): ReactNode => (
  <Field
    label={label}
    hint={hint}
    name={props.name}
    control={(link) => (
      <select {...link} {...props}>
        <Options of={choices} />
      </select>
    )}
  />
);

export const Checkbox = ({ label, hint, ...props }: Labelled & ComponentProps<"input">): ReactNode => (
  <label className="checkbox">
    <input type="checkbox" {...props} />
    <span>
      {label} {hint && <small>{hint}</small>}
    </span>
  </label>
);

interface CheckboxesProps {
  legend: string;
  name: string;
  choices: [value: string, label: string, hint?: string][];
  checked?: string[];
  /** Every box must be ticked. */
  required?: boolean;
}

export const Checkboxes = ({ legend, choices, checked = [], ...box }: CheckboxesProps): ReactNode => (
  <Group legend={legend} name={box.name}>
    {choices.map(([value, label, hint]) => (
      <Checkbox key={value} {...box} value={value} label={label} hint={hint} defaultChecked={checked.includes(value)} />
    ))}
  </Group>
);

export const NewPassword = ({ label }: { label: string }): ReactNode => (
  <Input
    label={label}
    name="password"
    type="password"
    autoComplete="new-password"
    required
    minLength={12}
    hint="At least 12 characters."
  />
);
