import { Rocket } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigate } from "react-router";
import { Bar, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { Overview, Period, ReleaseChange } from "../../api/statistics.ts";
import { DAY, HOUR } from "../../lib/time.ts";
import { AXIS } from "../lib/chart.ts";
import { NONE } from "../lib/format.ts";
import type { Slice } from "../lib/slice.ts";
import { formatMinute } from "../lib/time.ts";
import { Card } from "./layout.tsx";

export interface Series {
  name: string;
  colour: string;
  of(period: Period): number | null;
}

interface Props {
  title: string;
  overview: Overview;
  /** The turns that the overview is of. */
  slice: Slice;
  series: Series[];
  format(value: number): string;
  /** Lines, where by default the series are stacked bars. */
  lines?: boolean;
  /** Whether its values may lie between whole numbers. */
  fractions?: boolean;
}

const MAX_TICKS = 8;

const changesIn = ({ release_changes }: Overview, { from, to }: Period): ReleaseChange[] =>
  release_changes.filter(({ at }) => at >= from && at < to);

/** Periods of a day or more are whole days in UTC. Shorter ones are labelled where the local date changes. */
function ticksOf({ periods, period_ms }: Overview): { ticks: string[]; tickFormatter(from: string): string } {
  const timeZone = period_ms >= DAY ? "UTC" : undefined;
  const dateOf = (from: string): string =>
    new Date(from).toLocaleString(undefined, { month: "short", day: "numeric", timeZone });
  const starts = periods.map(({ from }) => from);
  const newDays = starts.filter((from, index) => index > 0 && dateOf(from) !== dateOf(starts[index - 1] ?? from));
  const isHourly = period_ms === HOUR && newDays.length < 2;
  const candidates = isHourly ? starts : newDays;
  const step = Math.ceil(candidates.length / MAX_TICKS);
  return {
    ticks: candidates.filter((_, index) => index % step === 0),
    tickFormatter: isHourly
      ? (from) => new Date(from).toLocaleTimeString(undefined, { timeStyle: "short", hourCycle: "h23" })
      : dateOf,
  };
}

function Details({ period, overview, series, format }: Props & { period: Period }): ReactNode {
  return (
    <div className="chart-details">
      <b>
        {formatMinute(period.from)} – {formatMinute(period.to)}
      </b>
      {series.map(({ name, colour, of }) => {
        const value = of(period);
        return (
          <div key={name} className="figure-line">
            <span className="swatch" style={{ background: colour }} />
            <span className="grow">{name}</span>
            <b>{value === null ? NONE : format(value)}</b>
          </div>
        );
      })}
      {changesIn(overview, period).map(({ agent, at, release_id }) => (
        <div key={agent + at} className="figure-line">
          <Rocket /> {agent} moved to {release_id ?? "no release"}
        </div>
      ))}
    </div>
  );
}

/** Figures over time, with changes of release marked. A click on a period lists its turns. */
export function PeriodChart(props: Props): ReactNode {
  const { title, overview, slice, series, format, lines, fractions = false } = props;
  const navigate = useNavigate();
  const periodAt = (label: unknown): Period | undefined => overview.periods.find(({ from }) => from === label);
  const marked = overview.periods.filter((period) => changesIn(overview, period).length > 0);

  function open({ activeLabel }: { activeLabel?: unknown }): void {
    const period = periodAt(activeLabel);
    if (period) void navigate(slice.turns({ range: undefined, from: period.from, to: period.to }));
  }
  function details({ label }: { label?: unknown }): ReactNode {
    const period = periodAt(label);
    return period && <Details {...props} period={period} />;
  }
  const legend = (
    <div className="legend">
      {series.map(({ name, colour }) => (
        <span key={name}>
          <span className="swatch" style={{ background: colour }} /> {name}
        </span>
      ))}
      {marked.length > 0 && (
        <span>
          <span className="release-mark" /> release
        </span>
      )}
    </div>
  );
  return (
    <Card title={title} actions={legend} flush>
      <ComposedChart
        responsive
        className="chart"
        aria-label={`${title} over time`}
        data={overview.periods}
        margin={{ top: 16, right: 18, bottom: 4, left: 4 }}
        barCategoryGap="14%"
        onClick={open}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="from" {...AXIS} {...ticksOf(overview)} minTickGap={12} />
        <YAxis {...AXIS} width={lines || fractions ? 62 : 46} allowDecimals={fractions} tickFormatter={format} />
        <Tooltip
          content={details}
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: "var(--line-strong)" }}
        />
        {series.map(({ name, colour, of }) => {
          const drawn = { name, dataKey: of, isAnimationActive: false };
          if (!lines) return <Bar key={name} {...drawn} fill={colour} stackId="all" maxBarSize={36} />;
          return <Line key={name} {...drawn} stroke={colour} strokeWidth={1.75} dot={{ r: 1, fill: colour }} />;
        })}
        {marked.map(({ from }) => (
          <ReferenceLine key={from} x={from} stroke="var(--text)" strokeDasharray="3 3" />
        ))}
      </ComposedChart>
    </Card>
  );
}
