import type { ReactNode } from "react";
import { send } from "../api/client.ts";
import { Form, Input, NewPassword } from "../components/form.tsx";
import { Card } from "../components/layout.tsx";

export const Password = (): ReactNode => (
  <div className="narrow">
    <Card title="Change your password">
      <Form
        submit="Change the password"
        action={({ text }) =>
          send("POST", "/v1/session/password", { current: text("current"), password: text("password") })
        }
      >
        <p className="muted">This signs you out everywhere, here too.</p>
        <Input label="Current password" name="current" type="password" autoComplete="current-password" required />
        <NewPassword label="New password" />
      </Form>
    </Card>
  </div>
);
