import type { RuleDefinition } from "../api/rules.ts";
import { isObject } from "../lib/json.ts";
import type { Verdict } from "../model/outcome.ts";

export const MAX_RULES = 500;

/** Matches by searching for each literal piece in turn, which unlike a regular expression cannot backtrack. */
export function matchesPattern(pattern: string, text: string): boolean {
  if (!pattern.includes("*")) return pattern === text;
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop() ?? "";
  if (!text.startsWith(first)) return false;
  let position = first.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - last.length >= position && text.endsWith(last);
}

export const rulesFor = (rules: readonly RuleDefinition[], agent: string, tool: string): RuleDefinition[] =>
  rules.filter((rule) => (rule.agent ?? agent) === agent && matchesPattern(rule.tool, tool));

export const acceptsExitCode = (rules: RuleDefinition[], code: number, program: string | undefined): boolean =>
  rules.some(
    (rule) => rule.type === "exit_codes" && rule.codes.includes(code) && (rule.command ?? program) === program,
  );

export const ignoresErrorText = (rules: RuleDefinition[]): boolean =>
  rules.some(({ type }) => type === "ignore_error_text");

const valueAt = (result: unknown, path: string): unknown =>
  path.split(".").reduce((value, key) => {
    const isContainer = isObject(value) || Array.isArray(value);
    return isContainer && Object.hasOwn(value, key) ? (value as Record<string, unknown>)[key] : undefined;
  }, result);

/** A rule about a field knows more than "returning is success", so it is asked first; then the oldest decides. */
export function ruledVerdict(rules: RuleDefinition[], result: unknown): Verdict | undefined {
  const byField = rules.flatMap((rule) => {
    if (rule.type !== "field") return [];
    const value = valueAt(result, rule.path);
    if (value === undefined) return [];
    const matches = (typeof value !== "object" || value === null) && String(value) === String(rule.equals);
    return [{ matches, outcome: matches ? rule.outcome : rule.otherwise }];
  });
  const outcome =
    (byField.find(({ matches }) => matches) ?? byField.find(({ outcome }) => outcome))?.outcome ??
    (rules.some((rule) => rule.type === "returned") ? "ok" : undefined);
  return outcome && { outcome, evidence: "rule" };
}
