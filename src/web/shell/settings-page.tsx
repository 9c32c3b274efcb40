import type { ReactNode } from "react";
import { Navigate, Outlet, useLocation } from "react-router";
import { useMayOpen } from "../api/pages.ts";
import { OperatorOnly } from "../components/access.tsx";
import { Page, Tabs } from "../components/layout.tsx";

export function SettingsPage({ sections }: { sections: { path: string; label: string }[] }): ReactNode {
  const { pathname, search } = useLocation();
  const mayOpen = useMayOpen();
  const section = pathname.split("/")[2];
  if (!section) return <Navigate to={`/settings/rules${search}`} replace />;
  const tabs = sections
    .filter(({ path }) => mayOpen(`/settings/${path}`))
    .map(({ path, label }) => ({
      label,
      to: `/settings/${path}${search}`,
      current: path === section,
    }));
  return (
    <Page title="Settings">
      <div className="row tab-bar">
        <Tabs label="Settings" tabs={tabs} />
      </div>
      {section === "rules" ? (
        <Outlet />
      ) : (
        <OperatorOnly to="see these settings">
          <Outlet />
        </OperatorOnly>
      )}
    </Page>
  );
}
