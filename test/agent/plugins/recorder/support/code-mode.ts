/**
 * Turns in Code Mode: the scripts that the model writes, and each call that is recorded with its outcome, evidence and
 * exit code. The captures of the same names are these scripts on OpenClaw 2026.9.6, model-labelled.
 */
export const CODE_MODE = {
  "code-mode": {
    scripts: [
      'await exec({ command: "echo hello" });\nawait Promise.all([exec({ command: "exit 3" }), read({ path: "missing.txt" }).catch(() => {})]);\nreturn "checked";',
    ],
    calls: ["exec ok exit_code 0", "exec failed exit_code 3", "read failed error_field"],
  },
  "code-mode-errors": {
    scripts: [
      'await read({ path: "missing.txt" });',
      'await read({ path: "missing.txt" }).catch(() => {});\nreturn order.id;',
      "return 6 * 7;",
      "await read({ file: 1 });",
      "await no_such_tool({});",
      'await exec({ command: "exit 3" });\nreturn order.id;',
      "return (;",
    ],
    calls: [
      "read failed error_field",
      ...["script failed result_status", "read failed error_field"],
      "script ok result_status",
      "read failed error_field",
      "script failed result_status",
      ...["script failed result_status", "exec failed exit_code 3"],
      "script failed result_status",
    ],
  },
  "code-mode-wait": {
    scripts: [
      'await yield_control();\nconst { sessionId } = await exec({ command: "sleep 2; exit 4" });\nawait process({ action: "poll", sessionId, timeout: 4000 });\nawait yield_control();\nawait read({ path: "missing.txt" });',
    ],
    calls: [
      "script unknown still_running",
      "exec unknown still_running",
      "process failed exit_code 4",
      "read failed error_field",
    ],
  },
};

/** In the form of `calls` above, sorted, since parallel calls start in any order. */
export const callsOf = ({ tool_calls }) =>
  tool_calls
    .map(({ name, call_id, outcome, evidence, exit_code }) => {
      const isScript = name === "exec" && !call_id.startsWith("tool_search_code:");
      return `${isScript ? "script" : name} ${outcome} ${evidence} ${exit_code ?? ""}`.trim();
    })
    .sort();
