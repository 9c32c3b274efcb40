import type { ReactNode } from "react";
import { Link, useRouteError } from "react-router";
import { messageOf } from "../../lib/text.ts";
import { Card, Page } from "../components/layout.tsx";
import { Empty, Notice } from "../components/states.tsx";

export const NotFound = (): ReactNode => (
  <Page title="Not found">
    <Card flush>
      <Empty title="There is no page at this address">
        <Link to="/">Go to the overview</Link>
      </Empty>
    </Card>
  </Page>
);

export const NotForRole = (): ReactNode => (
  <Page title="Not for your role">
    <Card flush>
      <Empty title="Your role does not allow this page">
        <Link to="/">Go to the overview</Link>
      </Empty>
    </Card>
  </Page>
);

export const Crashed = (): ReactNode => (
  <Page title="This page could not be shown" lead="If Spanwheel was just upgraded, reloading mends it.">
    <Notice tone="failed">{messageOf(useRouteError())}</Notice>
  </Page>
);
