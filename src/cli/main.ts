import { Command } from "commander";
import { ZodError } from "zod";
import { describeIssues } from "../domain/errors.ts";
import { messageOf } from "../domain/text.ts";
import "../domain/validation-messages.ts";
import { packageVersion } from "../domain/version.ts";
import { printable } from "./output.ts";

const COMMANDS: Record<string, () => Promise<Command>> = {
  serve: async () => (await import("./serve.ts")).serveCommand(),
  demo: async () => (await import("./demo.ts")).demoCommand(),
  connect: async () => (await import("./connect.ts")).connectCommand(),
  disconnect: async () => (await import("./disconnect.ts")).disconnectCommand(),
  status: async () => (await import("./status.ts")).statusCommand(),
  report: async () => (await import("./report.ts")).reportCommand(),
  trajectories: async () => (await import("./trajectories.ts")).trajectoriesCommand(),
  import: async () => (await import("./import.ts")).importCommand(),
  export: async () => (await import("./export.ts")).exportCommand(),
  rule: async () => (await import("./rule.ts")).ruleCommand(),
  rebuild: async () => (await import("./rebuild.ts")).rebuildCommand(),
  backup: async () => (await import("./transfer.ts")).backupCommand(),
  restore: async () => (await import("./transfer.ts")).restoreCommand(),
  migrate: async () => (await import("./transfer.ts")).migrateCommand(),
  feedback: async () => (await import("./feedback.ts")).feedbackCommand(),
  task: async () => (await import("./task.ts")).taskCommand(),
  release: async () => (await import("./release.ts")).releaseCommand(),
  improve: async () => (await import("./improve.ts")).improveCommand(),
  "improve-settings": async () => (await import("./improve-settings.ts")).improveSettingsCommand(),
  lesson: async () => (await import("./lesson.ts")).lessonCommand(),
  memory: async () => (await import("./memory.ts")).memoryCommand(),
  replay: async () => (await import("./replay.ts")).replayCommand(),
  content: async () => (await import("./content.ts")).contentCommand(),
  retention: async () => (await import("./retention.ts")).retentionCommand(),
  erase: async () => (await import("./erase.ts")).eraseCommand(),
  audit: async () => (await import("./audit.ts")).auditCommand(),
  operator: async () => (await import("./operator.ts")).operatorCommand(),
  key: async () => (await import("./key.ts")).keyCommand(),
};

const program = new Command("spanwheel")
  .description("Records what AI agents' tools really did.")
  .version(packageVersion());
// Loading is most of a command's time, so the others are loaded only for help and suggestions.
const named = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) program.addCommand(await load());

try {
  await program.parseAsync();
} catch (error) {
  console.error(`spanwheel: ${printable(error instanceof ZodError ? describeIssues(error.issues) : messageOf(error))}`);
  process.exitCode = 1;
}
