export type RefusalKind =
  | "invalid"
  | "unauthenticated"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "too_large"
  | "unsupported"
  | "rate_limited"
  | "over_quota"
  | "unavailable";

/** What is wrong with one field of a request. `field` is its path, such as `model.base_url`. */
export interface FieldProblem {
  field: string;
  message: string;
}

/** An expected "no", with a message meant for the caller. Each edge turns its kind into a status or an exit code. */
export class Refusal extends Error {
  readonly kind: RefusalKind;
  readonly fields: FieldProblem[];
  /** Set where the refusal knows when to come back. */
  readonly retryAfterSeconds?: number;

  constructor(
    kind: RefusalKind,
    message: string,
    options?: ErrorOptions & { fields?: FieldProblem[]; retryAfterSeconds?: number },
  ) {
    super(message, options);
    this.kind = kind;
    this.fields = options?.fields ?? [];
    this.retryAfterSeconds = options?.retryAfterSeconds;
  }
}

/** A refusal that a form shows beside this field. */
export const invalidField = (field: string, message: string): Refusal =>
  new Refusal("invalid", message, { fields: [{ field, message }] });

type Issues = readonly { path: PropertyKey[]; message: string }[];

export const problemsOf = (issues: Issues): FieldProblem[] =>
  issues.slice(0, 10).map(({ path, message }) => ({ field: path.join("."), message }));

export const describeProblems = (problems: FieldProblem[]): string =>
  problems.map(({ field, message }) => (field ? `${field}: ${message}` : message)).join("; ");

/** A validator's findings on one line, each with the field that it concerns. */
export const describeIssues = (issues: Issues): string => describeProblems(problemsOf(issues));
