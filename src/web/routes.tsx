import { createBrowserRouter } from "react-router";
import { CALLBACK_PATH } from "../model/single-sign-on.ts";
import { AuditPage } from "./access/audit-page.tsx";
import { Keys } from "./access/keys.tsx";
import { Password } from "./access/password.tsx";
import { SetupPage } from "./access/setup-page.tsx";
import { SignInPage } from "./access/sign-in-page.tsx";
import { CallbackPage } from "./access/single-sign-on.tsx";
import { Webhook } from "./alerts/webhook.tsx";
import { ConversationPage } from "./conversations/conversation-page.tsx";
import { ConversationsPage } from "./conversations/conversations-page.tsx";
import { FindingsPage } from "./findings/findings-page.tsx";
import { ImportPage } from "./import/import-page.tsx";
import { PREFIX } from "./lib/project.ts";
import { CyclesPage } from "./loop/cycles-page.tsx";
import { Loop } from "./loop/loop-settings.tsx";
import { StartCycle } from "./loop/start-cycle.tsx";
import { TryPage } from "./loop/try-page.tsx";
import { LessonPage } from "./memory/lesson-page.tsx";
import { LessonsPage } from "./memory/lessons-page.tsx";
import { MemoriesPage } from "./memory/memories-page.tsx";
import { Memory } from "./memory/memory-settings.tsx";
import { ReportsPage } from "./memory/reports-page.tsx";
import { Prices } from "./prices/price-settings.tsx";
import { Data } from "./privacy/privacy-settings.tsx";
import { Projects } from "./projects/project-settings.tsx";
import { PromptPage } from "./prompts/prompt-page.tsx";
import { PromptsPage } from "./prompts/prompts-page.tsx";
import { Questions } from "./questions/question-settings.tsx";
import { ReleasePage } from "./releases/release-page.tsx";
import { ReleasesPage } from "./releases/releases-page.tsx";
import { QueuesPage } from "./review/queues-page.tsx";
import { ReviewPage } from "./review/review-page.tsx";
import { Rules } from "./rules/rule-settings.tsx";
import { Crashed, NotFound } from "./shell/dead-ends.tsx";
import { ListOrOne } from "./shell/list-or-one.tsx";
import { OperatorSettings } from "./shell/operator-settings.tsx";
import { SettingsPage } from "./shell/settings-page.tsx";
import { Root, Shell } from "./shell/shell.tsx";
import { BreakdownPage } from "./slices/breakdown-page.tsx";
import { ToolsPage } from "./statistics/tools-page.tsx";
import { TasksPage } from "./tasks/tasks-page.tsx";
import { SourcesPage } from "./training/sources-page.tsx";
import { TrainingsPage } from "./training/trainings-page.tsx";
import { TrajectoriesPage } from "./turns/trajectories-page.tsx";
import { TrajectoryPage } from "./turns/trajectory-page.tsx";
import { UserPage } from "./users/user-page.tsx";
import { UsersPage } from "./users/users-page.tsx";

const settings = [
  { path: "rules", label: "Outcome rules", Component: Rules },
  { path: "prices", label: "Prices", Component: Prices },
  { path: "questions", label: "Questions", Component: Questions },
  { path: "loop", label: "Loop", Component: Loop },
  { path: "memory", label: "Memory", Component: Memory },
  { path: "data", label: "Data", Component: Data },
  { path: "keys", label: "Keys", Component: Keys },
  { path: "webhook", label: "Webhook", Component: Webhook },
  { path: "operators", label: "Operators", Component: OperatorSettings },
  { path: "projects", label: "Projects", Component: Projects },
  { path: "password", label: "Password", Component: Password },
];

const pages = [
  // Pages with a chart load on demand, since its library is as large as all the rest.
  { index: true, lazy: { Component: async () => (await import("./statistics/overview-page.tsx")).OverviewPage } },
  { path: "findings", Component: FindingsPage },
  { path: "findings/:id", lazy: { Component: async () => (await import("./findings/finding-page.tsx")).FindingPage } },
  { path: "breakdown", Component: BreakdownPage },
  { path: "conversations", element: <ListOrOne List={ConversationsPage} One={ConversationPage} /> },
  { path: "users", element: <ListOrOne List={UsersPage} One={UserPage} /> },
  { path: "prompts", element: <ListOrOne List={PromptsPage} One={PromptPage} /> },
  { path: "tools", Component: ToolsPage },
  { path: "trajectories", Component: TrajectoriesPage },
  { path: "trajectories/:id", Component: TrajectoryPage },
  { path: "trajectories/:id/try", Component: TryPage },
  { path: "review", Component: QueuesPage },
  { path: "review/:id", Component: ReviewPage },
  { path: "tasks", Component: TasksPage },
  { path: "cycles", Component: CyclesPage },
  {
    path: "cycles/:id",
    lazy: { Component: async () => (await import("./loop/cycle-page.tsx")).CyclePage },
  },
  { path: "trainings", Component: TrainingsPage },
  {
    path: "trainings/:id",
    lazy: { Component: async () => (await import("./training/training-page.tsx")).TrainingPage },
  },
  { path: "ledger/:id", Component: SourcesPage },
  { path: "releases", Component: ReleasesPage },
  { path: "releases/:id", element: <ReleasePage Measure={StartCycle} /> },
  { path: "lessons", Component: LessonsPage },
  { path: "lessons/:id", Component: LessonPage },
  { path: "memories", Component: MemoriesPage },
  { path: "reports", Component: ReportsPage },
  { path: "import", Component: ImportPage },
  { path: "usage", lazy: { Component: async () => (await import("./usage/usage-page.tsx")).UsagePage } },
  { path: "audit", Component: AuditPage },
  { path: "settings", element: <SettingsPage sections={settings} />, children: settings },
  { path: "*", Component: NotFound },
];

export const router = createBrowserRouter(
  [
    {
      Component: Root,
      ErrorBoundary: Crashed,
      HydrateFallback: () => null,
      children: [
        { path: "sign-in", Component: SignInPage },
        { path: CALLBACK_PATH, Component: CallbackPage },
        { path: "setup", Component: SetupPage },
        { Component: Shell, children: [{ ErrorBoundary: Crashed, children: pages }] },
      ],
    },
  ],
  { basename: PREFIX || "/" },
);
