import { Command } from "commander";
import { ZodError } from "zod";
import { describeIssues } from "../../lib/errors.ts";
import { messageOf } from "../../lib/text.ts";
import { features } from "../features.ts";
import { cli } from "./connection.ts";
import "../../lib/validation-messages.ts";
import { printable } from "../../lib/terminal/output.ts";
import { packageVersion } from "../../lib/version.ts";

const COMMANDS: Record<string, () => Promise<Command>> = {
  serve: async () => (await import("./serve.ts")).serveCommand(),
  demo: async () => (await import("./demo.ts")).demoCommand(),
  connect: async () => (await import("../../features/connect/commands/connect.ts")).connectCommand(),
  disconnect: async () => (await import("../../features/connect/commands/disconnect.ts")).disconnectCommand(),
  status: async () => (await import("../../features/releases/commands/status.ts")).statusCommand(),
  report: async () => (await import("../../features/memory/commands/report.ts")).reportCommand(),
  trajectories: async () => (await import("../../features/turns/commands/trajectories.ts")).trajectoriesCommand(),
  import: async () => (await import("../../features/datasets/commands/import.ts")).importCommand(),
  export: async () => (await import("../../features/datasets/commands/export.ts")).exportCommand(),
  backup: async () => (await import("../../features/backup/commands/transfer.ts")).backupCommand(),
  restore: async () => (await import("../../features/backup/commands/transfer.ts")).restoreCommand(),
  migrate: async () => (await import("../../features/backup/commands/transfer.ts")).migrateCommand(),
  feedback: async () => (await import("../../features/feedback/commands/feedback.ts")).feedbackCommand(),
  task: async () => (await import("../../features/tasks/commands/task.ts")).taskCommand(),
  release: async () => (await import("../../features/releases/commands/release.ts")).releaseCommand(),
  improve: async () => (await import("../../features/loop/commands/improve.ts")).improveCommand(),
  "improve-settings": async () =>
    (await import("../../features/loop/commands/improve-settings.ts")).improveSettingsCommand(),
  lesson: async () => (await import("../../features/memory/commands/lesson.ts")).lessonCommand(),
  memory: async () => (await import("../../features/memory/commands/memory.ts")).memoryCommand(),
  replay: async () => (await import("../../features/memory/commands/replay.ts")).replayCommand(),
  content: async () => (await import("../../features/privacy/commands/content.ts")).contentCommand(),
  retention: async () => (await import("../../features/privacy/commands/retention.ts")).retentionCommand(),
  erase: async () => (await import("../../features/privacy/commands/erase.ts")).eraseCommand(),
  audit: async () => (await import("../../features/access/commands/audit.ts")).auditCommand(),
  operator: async () => (await import("../../features/access/commands/operator.ts")).operatorCommand(),
  key: async () => (await import("../../features/access/commands/key.ts")).keyCommand(),
};

const program = new Command("spanwheel")
  .description("Records what AI agents' tools really did.")
  .version(packageVersion());
// Loading is most of a command's time, so the others are loaded only for help and suggestions.
const named = Object.entries(COMMANDS).filter(([name]) => name === process.argv[2]);
for (const [, load] of named.length > 0 ? named : Object.entries(COMMANDS)) program.addCommand(await load());

for (const command of features.flatMap(({ commands = [] }) => commands)) program.addCommand(command(cli));

try {
  await program.parseAsync();
} catch (error) {
  console.error(`spanwheel: ${printable(error instanceof ZodError ? describeIssues(error.issues) : messageOf(error))}`);
  process.exitCode = 1;
}
