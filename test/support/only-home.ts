const ELSEWHERE = /^(OTEL_|CLAUDE_|CODEX_|GEMINI_|QWEN_|OPENCODE_|XDG_)/;

/** Variables under which a command finds coding agents in this folder alone, whatever the real user has set. */
export const onlyHome = (HOME: string): Record<string, string | undefined> => ({
  ...Object.fromEntries(Object.keys(process.env).flatMap((name) => (ELSEWHERE.test(name) ? [[name, undefined]] : []))),
  HOME,
});
