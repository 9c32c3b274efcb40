import { CalendarRange } from "lucide-react";
import type { ReactNode } from "react";
import { invalidField } from "../../lib/errors.ts";
import { formatMinute, RANGES, type RangeName, rangeName } from "../lib/time.ts";
import { useUrlState } from "../lib/url.ts";
import { FormButton } from "./dialog.tsx";
import { type Choices, Input, Options, type Values } from "./form.tsx";

const NAMED: Choices = Object.entries(RANGES).map(([name, { label }]) => [name, label]);

/** The service says what is wrong with a time that was mistyped in the URL. */
const describe = (time: string | undefined, open: string): string =>
  time === undefined ? open : Number.isNaN(Date.parse(time)) ? time : formatMinute(time);

export function TimeRange({ usual }: { usual: RangeName }): ReactNode {
  const { params, set } = useUrlState();
  const isCustom = Boolean(params.from || params.to);
  const custom: Choices = isCustom
    ? [["", `${describe(params.from, "The start")} – ${describe(params.to, "now")}`]]
    : [];

  async function choose({ text }: Values): Promise<void> {
    const [from, to] = [text("from"), text("to")].map((local) => local && new Date(local).toISOString());
    if (from && to && from >= to) throw invalidField("to", "the end must come after the start");
    set({ from, to, range: null });
  }
  return (
    <div className="joined">
      <select
        aria-label="Time range"
        value={isCustom ? "" : rangeName(params, usual)}
        onChange={({ target }) => set({ range: target.value, from: null, to: null })}
      >
        <Options of={[...NAMED, ...custom]} />
      </select>
      <FormButton
        calls={null}
        label="Choose times"
        icon={<CalendarRange role="img" aria-label="Choose times" />}
        submit="Apply"
        action={choose}
      >
        <div className="pair">
          <Input label="From" name="from" type="datetime-local" required />
          <Input label="To" name="to" type="datetime-local" hint="Blank for now." />
        </div>
      </FormButton>
    </div>
  );
}
