// The five real programs, each set to use a scripted model and to call nothing outside this machine.
import type { Reply } from "../support/model-server.ts";
import { acp, codexAppServer, type Dialogue, streamJson } from "./dialogue.ts";

type Call = [name: string, args: object];

export interface Program {
  /** As `connect` knows it. */
  id: string;
  command: string;
  npm: Record<string, string>;
  env(model: string): Record<string, string>;
  /** By path within the user's folder. They forbid the command `rmdir`. */
  files(model: string): Record<string, string | object>;
  /** Runs one turn, and allows every call that is not forbidden. */
  once?(prompt: string): string[];
  /** Runs turns for a user who is asked before a command changes anything. */
  asking: [args: string[], Dialogue];
  shell(command: string): Call;
  /** The replies that hand a task to a sub-agent and wait for it. `last` is the latest message. */
  delegate(task: string, last: string): Reply[];
  /** How a sub-agent answers, where text will not do. */
  report?(answer: string): Reply;
}

const KEY = "made-up-key";
const origin = (url: string): string => new URL(url).origin;
const calling = (...call: Call): Reply => ({ calls: [call] });

const CLAUDE = ["--model", "claude-sonnet-4-5", "--permission-mode", "default", "-p"];
const JSON_LINES = ["--input-format", "stream-json", "--output-format", "stream-json", "--verbose"];

const claudeCode: Program = {
  id: "claude-code",
  command: "claude",
  npm: { "@anthropic-ai/claude-code": "2.1.358" },
  env: (model) => ({
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: origin(model),
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_TELEMETRY: "1",
    DISABLE_ERROR_REPORTING: "1",
  }),
  files: () => ({ ".claude/settings.json": { permissions: { deny: ["Bash(rmdir:*)"] } } }),
  once: (prompt) => [...CLAUDE, prompt, "--allowedTools", "Bash,Read"],
  asking: [[...CLAUDE, ...JSON_LINES, "--permission-prompt-tool", "stdio"], streamJson],
  shell: (command) => ["Bash", { command }],
  delegate: (prompt) => [
    calling("Agent", { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false }),
  ],
};

const codex: Program = {
  id: "codex",
  command: "codex",
  npm: { "@openai/codex": "0.177.3" },
  env: () => ({ SCRIPTED_KEY: KEY }),
  files: (model) => ({
    ".codex/config.toml": `# The owner's own note.
model = "scripted-model"
model_provider = "scripted"
check_for_update_on_startup = false
approval_policy = "never"
sandbox_mode = "danger-full-access"
web_search = "disabled"

[features]
plugins = false
apps = false

[analytics]
enabled = false

[feedback]
enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "${model}"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
`,
    ".codex/rules/default.rules": 'prefix_rule(pattern = ["rmdir"], decision = "forbidden")\n',
  }),
  once: (prompt) => ["exec", "--json", "--skip-git-repo-check", prompt],
  asking: [["app-server"], codexAppServer],
  shell: (cmd) => ["exec_command", { cmd, login: false }],
  delegate: (message, last) => [
    calling("multi_agent_v1.spawn_agent", { message }),
    calling("multi_agent_v1.wait_agent", { targets: [/"agent_id":"(.+?)"/.exec(last)?.[1]], timeout_ms: 60_000 }),
  ],
};

const QUIET = { general: { enableAutoUpdate: false }, privacy: { usageStatisticsEnabled: false } };

const geminiCli: Program = {
  id: "gemini-cli",
  command: "gemini",
  npm: { "@google/gemini-cli": "0.72.0" },
  env: (model) => ({
    GEMINI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: origin(model),
    GEMINI_CLI_TRUST_WORKSPACE: "true",
    GEMINI_CLI_NO_RELAUNCH: "true",
  }),
  files: () => ({
    ".gemini/settings.json": {
      ...QUIET,
      general: { ...QUIET.general, enableAutoUpdateNotification: false },
      security: { auth: { selectedType: "gemini-api-key" } },
      tools: { useRipgrep: false },
    },
    ".gemini/policies/own.toml":
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "rmdir"\ndecision = "deny"\npriority = 100\n',
  }),
  // With no model named, it first asks a router which to use.
  once: (prompt) => ["--approval-mode", "yolo", "-p", prompt],
  asking: [["--acp"], acp],
  shell: (command) => ["run_shell_command", { command }],
  delegate: (prompt) => [calling("invoke_agent", { agent_name: "generalist", prompt })],
  report: (response) => calling("complete_task", { result: { response } }),
};

const qwenCode: Program = {
  id: "qwen-code",
  command: "qwen",
  npm: { "@qwen-code/qwen-code": "0.24.4" },
  env: (model) => ({ OPENAI_API_KEY: KEY, OPENAI_BASE_URL: model, OPENAI_MODEL: "scripted-model" }),
  files: () => ({
    ".qwen/settings.json": {
      ...QUIET,
      security: { auth: { selectedType: "openai" } },
      memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false },
      permissions: { deny: ["Bash(rmdir *)"] },
    },
  }),
  once: (prompt) => ["--approval-mode", "yolo", "-p", prompt],
  asking: [["--approval-mode", "default", "--acp"], acp],
  shell: (command) => ["run_shell_command", { command, is_background: false }],
  delegate: (prompt) => [
    calling("agent", { description: "Help", prompt, subagent_type: "general-purpose", run_in_background: false }),
  ],
};

const OPENCODE_OFF = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "SHARE", "CLAUDE_CODE"];

const openCode: Program = {
  id: "opencode",
  command: "opencode",
  npm: { "opencode-ai": "1.19.5" },
  env: () => ({
    ...Object.fromEntries(OPENCODE_OFF.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
    npm_config_offline: "true",
  }),
  files: (baseURL) => ({
    ".config/opencode/opencode.json": {
      autoupdate: false,
      share: "disabled",
      snapshot: false,
      model: "scripted/scripted-model",
      enabled_providers: ["scripted"],
      permission: { bash: { "*": "allow", "touch *": "ask", "rmdir *": "deny" } },
      provider: {
        scripted: {
          npm: "@ai-sdk/openai-compatible",
          options: { baseURL, apiKey: KEY },
          models: { "scripted-model": { tool_call: true } },
        },
      },
    },
  }),
  // `opencode run` may exit before it has sent the end of its turn.
  asking: [["acp"], acp],
  shell: (command) => ["bash", { command, description: "Run" }],
  delegate: (prompt) => [calling("task", { description: "Help", prompt, subagent_type: "general" })],
};

export const PROGRAMS = [claudeCode, codex, geminiCli, qwenCode, openCode];
