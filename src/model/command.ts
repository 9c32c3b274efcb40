const QUOTED = /'[^']*'|"(?:[^"\\]|\\.)*"|\\./gs;
const REDIRECTION = /\d*>&\d+|&>/g;
const ASSIGNMENT = /^\w+=/;

/**
 * The program whose exit code a shell command returns: the last stage of its one pipeline.
 * In a list such as `make && grep x` the code may be either's, so there is no answer.
 */
export function exitingProgram(command: string): string | undefined {
  const bare = command.trim().replace(QUOTED, "?").replace(REDIRECTION, ">");
  if (/[;&\n`(#]|\|\|/.test(bare)) return undefined;
  const words = bare
    .slice(bare.lastIndexOf("|") + 1)
    .trim()
    .split(/\s+/);
  const program = words
    .find((word) => !ASSIGNMENT.test(word))
    ?.split("/")
    .at(-1);
  return program !== undefined && /^[\w.+-]{1,64}$/.test(program) ? program : undefined;
}
