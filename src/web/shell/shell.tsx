import { FlaskConical } from "lucide-react";
import type { ReactNode } from "react";
import { Outlet, ScrollRestoration, useLocation } from "react-router";
import { SignIn } from "../access/sign-in-page.tsx";
import { useMayOpen } from "../api/pages.ts";
import { useSession } from "../api/queries.ts";
import { DialogHost } from "../components/dialog.tsx";
import { Loaded } from "../components/states.tsx";
import { PROJECT } from "../lib/project.ts";
import { OtherProjects } from "../projects/project-picker.tsx";
import { NotForRole } from "./dead-ends.tsx";
import { RecoveryNotices } from "./recovery-notices.tsx";
import { Sidebar } from "./sidebar.tsx";

/** Around every page, signed in or not. */
export function Root(): ReactNode {
  return (
    <Loaded query={useSession()}>
      {({ demo }) => (
        <div className={demo ? "app demo" : "app"}>
          {demo && (
            <aside className="demo-banner" aria-label="Demo">
              <FlaskConical /> <b>Demo</b> The agents and their model are scripted. Everything here is deleted when the
              demo stops.
            </aside>
          )}
          <Outlet />
          <ScrollRestoration />
        </div>
      )}
    </Loaded>
  );
}

/** Asks for a sign-in in place, so that a link still leads where it pointed. */
export function Shell(): ReactNode {
  const session = useSession().data;
  const isAllowed = useMayOpen()(useLocation().pathname);
  if (!session?.operator && !session?.open) return <SignIn />;
  if (session.operator && !session.projects.includes(PROJECT)) return <OtherProjects projects={session.projects} />;
  return (
    <div className="shell">
      <a className="button skip-link" href="#content">
        Skip to the content
      </a>
      <Sidebar />
      <main id="content">
        <RecoveryNotices />
        <DialogHost>{isAllowed ? <Outlet /> : <NotForRole />}</DialogHost>
      </main>
    </div>
  );
}
