import { Activity, CircleAlert, SearchX } from "lucide-react";
import { memo, type ReactNode, useEffect, useState } from "react";
import { Empty, useThreadWatch } from "tau/kit/view";
import { Select, TextInput } from "tau/kit/widgets";
import type { StageOwner, ThreadView } from "../common/api.ts";
import { foldSignals, formatMs, type Signal, signalsIn } from "./signals.ts";

const SOURCES = { all: "All", runtime: "Runtime", tool: "Tools", message: "Messages", failed: "Failures" };
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** Records for as long as the panel is open. */
function useSignals(thread: string): { signals: readonly Signal[]; failure?: string } {
  const watch = useThreadWatch(thread);
  const [recorded, setRecorded] = useState<ReturnType<typeof useSignals>>({ signals: [] });
  useEffect(() => {
    let before: ThreadView | undefined;
    let signals: readonly Signal[] = [];
    const record: Parameters<NonNullable<typeof watch>["subscribe"]>[0] = (event) => {
      const current = watch?.current;
      if (current?.status === "refused") setRecorded({ signals, failure: current.refusal.message });
      if (current?.status !== "ready") return;
      const { state } = current;
      const next = before ? foldSignals(signals, event, before, state, Date.now()) : signalsIn(state, Date.now());
      if (next !== signals) setRecorded({ signals: next });
      [before, signals] = [state, next];
    };
    record();
    return watch?.subscribe(record);
  }, [watch]);
  return recorded;
}

const Row = memo(({ signal: { at, source, name, detail, state, ms } }: { signal: Signal }) => (
  <tr data-source={source} data-state={state}>
    <td>{Number.isNaN(new Date(at).getTime()) ? "" : clock.format(at)}</td>
    <td>{name}</td>
    <td>{detail}</td>
    <td>{[state, ms !== undefined && formatMs(ms)].filter(Boolean).join(" · ")}</td>
  </tr>
));

export default function SignalsPanel({ thread }: StageOwner): ReactNode {
  const { signals, failure } = useSignals(thread);
  const [query, setQuery] = useState("");
  const [source, setSource] = useState("all");
  const words = query.toLowerCase().split(/\s+/);
  const shown = signals
    .filter((signal) => source === "all" || source === signal.source || source === signal.state)
    .filter(({ name, detail }) => words.every((word) => `${name} ${detail}`.toLowerCase().includes(word)));
  return (
    <div className="signals vstack">
      <div className="signals-bar hstack">
        <TextInput search label="Filter the signals" value={query} onChange={setQuery} />
        <Select label="Kind" value={source} options={SOURCES} onChange={setSource} />
        <span className="signals-count caption">
          {shown.length} of {signals.length}
        </span>
      </div>
      {failure !== undefined ? (
        <Empty icon={CircleAlert} title="This thread cannot be followed">
          {failure}
        </Empty>
      ) : signals.length === 0 ? (
        <Empty icon={Activity} title="No signals yet">
          Send a prompt, and its turn shows here step by step.
        </Empty>
      ) : shown.length === 0 ? (
        <Empty icon={SearchX} title="No signal matches">
          Try other words, or another kind.
        </Empty>
      ) : (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard has to scroll it
        <section className="signals-list" aria-label="Signals, newest first" tabIndex={0}>
          <table>
            <thead>
              <tr>
                <th>Time</th>
                <th>Event</th>
                <th>Detail</th>
                <th>Took</th>
              </tr>
            </thead>
            <tbody>
              {shown.toReversed().map((signal) => (
                <Row key={signal.key} signal={signal} />
              ))}
            </tbody>
          </table>
        </section>
      )}
    </div>
  );
}
