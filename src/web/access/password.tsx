import type { ReactNode } from "react";
import { api } from "../api/client.ts";
import { Form, Input, NewPassword, type Values } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";

const change = ({ text }: Values): Promise<void> =>
  api.call("POST /v1/session/password", { body: { current: text("current") ?? "", password: text("password") ?? "" } });

export const Password = (): ReactNode => (
  <div className="narrow">
    <Card title="Change your password">
      <Form submit="Change the password" action={change}>
        <p className="muted">This signs you out everywhere, here too.</p>
        <Input label="Current password" name="current" type="password" autoComplete="current-password" required />
        <NewPassword label="New password" />
      </Form>
    </Card>
  </div>
);
