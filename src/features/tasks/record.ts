import { Refusal } from "../../lib/errors.ts";

/** One task of a file, before its fields are read. */
export interface TaskRecord {
  /** Where it stands, such as "line 3". */
  place: string;
  value: unknown;
}

export const unreadable = (line: number, cause: string): Refusal => new Refusal("invalid", `line ${line}: ${cause}`);
