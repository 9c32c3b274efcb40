import { ZodError } from "zod";
import { describeIssues } from "../../lib/errors.ts";
import { printable } from "../../lib/terminal/output.ts";
import { messageOf } from "../../lib/text.ts";
import "../../lib/validation-messages.ts";
import { buildProgram } from "./program.ts";

try {
  await buildProgram().parseAsync();
} catch (error) {
  console.error(`spanwheel: ${printable(error instanceof ZodError ? describeIssues(error.issues) : messageOf(error))}`);
  process.exitCode = 1;
}
