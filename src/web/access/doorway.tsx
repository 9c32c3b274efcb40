import type { ReactNode } from "react";
import { Brand } from "../components/brand.tsx";
import { Card } from "../components/layout.tsx";

/** The frame of the pages that come before signing in. */
export const Doorway = ({ title, children }: { title: string; children: ReactNode }): ReactNode => (
  <main className="doorway">
    <title>{`${title} · Spanwheel`}</title>
    <Brand />
    <Card>
      <h1>{title}</h1>
      {children}
    </Card>
  </main>
);
