import { ChartColumn } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Button, Callout, Empty, format, Region, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { SettingsSection } from "tau/kit/widgets";
import { Breakdown, DayChart, type Share } from "./charts.tsx";
import { RANGES, type Row, usage, usageSections } from "./protocol.ts";
import { formatSpent } from "./spent.ts";
import { dayKey, lastDays, type Measure, sizeOf, totalOf } from "./totals.ts";

const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

interface ChoiceProps<Value> {
  label: string;
  options: readonly (readonly [Value, string])[];
  value: Value;
  onChange: (value: Value) => void;
}

function Choice<Value>({ label, options, value, onChange }: ChoiceProps<Value>): ReactNode {
  return (
    <div role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <Button key={name} look="ghost" aria-pressed={option === value} onClick={() => onChange(option)}>
          {name}
        </Button>
      ))}
    </div>
  );
}

function Charts({ rows, days, measure }: { rows: Row[]; days: Date[]; measure: Measure }): ReactNode {
  const [asTable, setAsTable] = useState(false);
  const { cost, covered, tokens } = totalOf(rows);
  const unpriced = totalOf(rows.filter((row) => row.cost + row.covered === 0)).tokens;
  const onDay = Map.groupBy(rows, ({ day }) => day);
  const daily = days.map((day) => ({
    key: dayKey(day),
    label: dayName.format(day),
    ...totalOf(onDay.get(dayKey(day)) ?? []),
  }));
  const by = (field: "cwd" | "model", labelOf: (key: string) => string): Share[] =>
    [...Map.groupBy(rows, (row) => row[field])]
      .map(([key, own]) => ({ key, label: labelOf(key), about: key, ...totalOf(own) }))
      .toSorted((a, b) => sizeOf(b, measure) - sizeOf(a, measure));
  const tile = (name: string, value: string, kind?: string): ReactNode => (
    <div>
      <dt data-kind={kind}>{name}</dt>
      <dd>{value}</dd>
    </div>
  );
  return (
    <>
      <dl className="usage-totals">
        {tile("Cost", formatSpent({ cost, covered, tokens }), measure === "cost" ? "paid" : undefined)}
        {covered > 0 &&
          tile(
            "Covered by subscriptions, at API prices",
            format.cost(covered),
            measure === "cost" ? "plan" : undefined,
          )}
        {tile("Tokens", format.count(tokens), measure === "tokens" ? "paid" : undefined)}
      </dl>
      {unpriced > 0 && (
        <p className="caption">
          No price is known for {format.count(unpriced)} of these tokens, so the costs leave them out. You can set a
          model's price under Settings → Models.
        </p>
      )}
      <SettingsSection title="By day">
        <DayChart shares={daily} measure={measure} />
        <Button aria-expanded={asTable} onClick={() => setAsTable(!asTable)}>
          {asTable ? "Hide" : "Show"} as a table
        </Button>
        {asTable && (
          <Breakdown of="Day" shares={daily.filter(({ key }) => onDay.has(key)).toReversed()} measure={measure} />
        )}
      </SettingsSection>
      <SettingsSection title="By project">
        <Breakdown of="Project" shares={by("cwd", format.folderName)} measure={measure} />
      </SettingsSection>
      <SettingsSection title="By model">
        <Breakdown of="Model" shares={by("model", (key) => key || "Unknown")} measure={measure} />
      </SettingsSection>
    </>
  );
}

function Spending(): ReactNode {
  const { peer } = useWorkbench();
  const [range, setRange] = useState<number>(30);
  const [chosenMeasure, setMeasure] = useState<Measure>();
  const [attempts, setAttempts] = useState(0);
  const [now] = useState(() => new Date());
  // The longest range is fetched once, so that switching is instant.
  const load = useCallback(() => {
    const since = Number(lastDays(Math.max(...RANGES), now)[0]);
    return peer.ask(usage, "report", { since, timeZone: dayName.resolvedOptions().timeZone });
  }, [peer, now]);
  const { value, error } = useLoaded(load, attempts);
  if (error)
    return (
      <Callout
        level="error"
        title="Usage could not be loaded"
        actions={<Button onClick={() => setAttempts(attempts + 1)}>Try again</Button>}
      >
        <p>{error}</p>
      </Callout>
    );
  if (!value) return <Skeleton label="Counting usage" lines={6} />;
  const days = lastDays(range, now);
  const inRange = new Set(days.map(dayKey));
  const rows = value.rows.filter(({ day, tokens, cost, covered }) => inRange.has(day) && tokens + cost + covered > 0);
  // Without any price, a chart of costs would be empty.
  const measure = chosenMeasure ?? (rows.length > 0 && sizeOf(totalOf(rows), "cost") === 0 ? "tokens" : "cost");
  return (
    <>
      <div className="usage-choices">
        <Choice
          label="Range"
          options={RANGES.map((count) => [count, `${count} days`])}
          value={range}
          onChange={setRange}
        />
        <Choice<Measure>
          label="Chart"
          options={[
            ["cost", "Cost"],
            ["tokens", "Tokens"],
          ]}
          value={measure}
          onChange={setMeasure}
        />
      </div>
      {value.unreadable > 0 && (
        <Callout
          level="warning"
          title={`${value.unreadable === 1 ? "One thread is" : `${value.unreadable} threads are`} left out`}
        >
          <p>A conversation's file is missing or cannot be read.</p>
        </Callout>
      )}
      {rows.length > 0 ? (
        <Charts rows={rows} days={days} measure={measure} />
      ) : (
        <SettingsSection title="By day">
          <Empty icon={ChartColumn} title={`No usage in the last ${range} days`}>
            <p>Cost and tokens show here once a model has answered.</p>
          </Empty>
        </SettingsSection>
      )}
    </>
  );
}

export default function UsagePage(): ReactNode {
  return (
    <>
      <Region slot={usageSections} props={{}} />
      <Spending />
    </>
  );
}
