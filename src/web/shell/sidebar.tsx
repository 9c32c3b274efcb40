import {
  BookUser,
  ChartColumn,
  ClipboardCheck,
  Dumbbell,
  FileText,
  FileUp,
  Gauge,
  GraduationCap,
  ListChecks,
  ListTree,
  LogOut,
  Menu,
  MessagesSquare,
  RefreshCw,
  Rocket,
  ScrollText,
  Settings,
  Table2,
  TrendingUp,
  TriangleAlert,
  Users,
  Wrench,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { NavLink, useLocation, useNavigate, useParams } from "react-router";
import { signOut } from "../api/client.ts";
import { useMayOpen } from "../api/pages.ts";
import { useAgents, useSession, useSettings } from "../api/queries.ts";
import { useSubmit } from "../api/submit.ts";
import { SignInLink } from "../components/access.tsx";
import { Brand } from "../components/brand.tsx";
import { choicesOf, Select } from "../components/form.tsx";
import { IconButton } from "../components/icon-button.tsx";
import { Failure } from "../components/states.tsx";
import { useUrlState, withParams } from "../lib/url.ts";
import { ProjectPicker, useHasProjects } from "../projects/project-picker.tsx";
import { ThemeSwitch } from "./theme.tsx";

const SECTIONS = {
  Observe: [
    { path: "/", label: "Overview", Icon: ChartColumn },
    { path: "/findings", label: "Findings", Icon: TriangleAlert },
    { path: "/breakdown", label: "Breakdown", Icon: Table2 },
    { path: "/tools", label: "Tools", Icon: Wrench },
    { path: "/trajectories", label: "Trajectories", Icon: ListTree },
    { path: "/conversations", label: "Conversations", Icon: MessagesSquare },
    { path: "/users", label: "Users", Icon: Users },
    { path: "/prompts", label: "Prompts", Icon: FileText },
  ],
  Improve: [
    { path: "/review", label: "Review", Icon: ClipboardCheck },
    { path: "/tasks", label: "Tasks", Icon: ListChecks },
    { path: "/cycles", label: "Cycles", Icon: RefreshCw },
    { path: "/trainings", label: "Training", Icon: Dumbbell },
    { path: "/releases", label: "Releases", Icon: Rocket },
  ],
  Learn: [
    { path: "/lessons", label: "Lessons", Icon: GraduationCap },
    { path: "/memories", label: "Memories", Icon: BookUser },
    { path: "/reports", label: "Reports", Icon: TrendingUp },
  ],
  Manage: [
    { path: "/import", label: "Import", Icon: FileUp },
    { path: "/usage", label: "Usage", Icon: Gauge },
    { path: "/audit", label: "Audit log", Icon: ScrollText },
    { path: "/settings", label: "Settings", Icon: Settings },
  ],
};

function AgentPicker(): ReactNode {
  const { params, linkWith } = useUrlState();
  const [{ pathname }, navigate] = [useLocation(), useNavigate()];
  const agents = new Set([...(useAgents() ?? []), ...(params.agent ? [params.agent] : [])]);
  const { id = params.id } = useParams();
  // One turn, conversation, cycle, release or lesson belongs to one agent, so another agent means its list.
  const linkFor = (agent: string): string =>
    id
      ? withParams(`/${pathname.split("/")[1]}`, { agent })
      : pathname + linkWith({ agent, release_id: null, task: null });
  return (
    <Select
      label="Agent"
      choices={[["", "All agents"], ...choicesOf([...agents])]}
      value={params.agent ?? ""}
      onChange={({ target }) => navigate(linkFor(target.value))}
    />
  );
}

function Account(): ReactNode {
  const { operator, role } = useSession().data ?? {};
  const leaving = useSubmit<void>(signOut);
  if (!operator) return <SignInLink className="button" />;
  return (
    <>
      <Failure error={leaving.error} />
      <div className="account">
        <span className="avatar" aria-hidden>
          {[...operator][0]}
        </span>
        <span className="grow cut" title={operator}>
          {operator}
        </span>
        {role && role !== "owner" && <small>{role}</small>}
        <IconButton label="Sign out" onClick={() => leaving.submit()}>
          <LogOut />
        </IconButton>
      </div>
    </>
  );
}

export function Sidebar(): ReactNode {
  const { agent, range, from, to } = useUrlState().params;
  const version = useSettings()?.version;
  const [mayOpen, hasProjects] = [useMayOpen(), useHasProjects()];
  // On a phone the menu is folded, and folds again once it has led somewhere.
  const location = useLocation();
  const [openAt, setOpenAt] = useState<object>();
  const isOpen = openAt === location;
  return (
    <header className={isOpen ? "sidebar open" : "sidebar"}>
      <Brand />
      <button
        type="button"
        className="button menu-button"
        aria-expanded={isOpen}
        onClick={() => setOpenAt(isOpen ? undefined : location)}
      >
        <Menu /> Menu
      </button>
      <ProjectPicker />
      <AgentPicker />
      <nav aria-label="Main">
        {Object.entries(SECTIONS).map(([section, links]) => (
          <div key={section}>
            <span className="label">{section}</span>
            {links
              .filter(({ path }) => mayOpen(path) && (hasProjects || path !== "/usage"))
              .map(({ path, label, Icon }) => (
                <NavLink key={path} to={withParams(path, { agent, range, from, to })}>
                  <Icon /> {label}
                </NavLink>
              ))}
          </div>
        ))}
      </nav>
      <Account />
      <div className="row">
        <small className="grow">{version && `v${version}`}</small>
        <ThemeSwitch />
      </div>
    </header>
  );
}
