import type { RuleDefinition } from "./rules.ts";

export function describeRule(rule: RuleDefinition): string {
  switch (rule.type) {
    case "exit_codes":
      return `exit code ${rule.codes.join(" or ")}${rule.command ? ` from ${rule.command}` : ""} is ok`;
    case "returned":
      return "returning without an error is ok";
    case "ignore_error_text":
      return "text that reads like an error is no failure";
    case "field":
      return `${rule.path} = ${rule.equals} is ${rule.outcome}${rule.otherwise ? `, any other value ${rule.otherwise}` : ""}`;
  }
}
