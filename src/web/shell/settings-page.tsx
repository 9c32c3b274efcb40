import type { ReactNode } from "react";
import { Navigate, Outlet, useLocation } from "react-router";
import { OperatorOnly } from "../components/access.tsx";
import { Page, Tabs } from "../components/layout.tsx";

const SECTIONS = {
  rules: "Outcome rules",
  loop: "Loop",
  memory: "Memory",
  data: "Data",
  keys: "Keys",
  webhook: "Webhook",
  operators: "Operators",
  password: "Password",
};

export function SettingsPage(): ReactNode {
  const { pathname, search } = useLocation();
  const section = pathname.split("/")[2];
  if (!section) return <Navigate to={`/settings/rules${search}`} replace />;
  const tabs = Object.entries(SECTIONS).map(([path, label]) => ({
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
