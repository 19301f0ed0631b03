import { ChevronDown, ChevronRight, CircleCheck, CircleDot, CircleX, Ellipsis, type LucideIcon } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, format, Menu, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog } from "tau/kit/widgets";
import type { MenuEntry } from "../common/api.ts";
import { ScheduleDialog } from "./dialog.tsx";
import { type Run, type ScheduleRow, schedules } from "./protocol.ts";
import { describeRun, describeTiming } from "./words.ts";

const ICONS: Record<Run["state"], LucideIcon> = {
  running: CircleDot,
  succeeded: CircleCheck,
  failed: CircleX,
  "not-started": CircleX,
};

function RunLine({ run }: { run: Run }): ReactNode {
  const { navigation } = useWorkbench();
  const { threadId, state, dueAt } = run;
  const Icon = ICONS[state];
  const content = (
    <>
      <Icon />
      <span className="schedule-time">{format.moment(dueAt)}</span>
      <span className="grow">{describeRun(run)}</span>
    </>
  );
  return (
    <li data-state={state}>
      {threadId === undefined ? (
        <div className="schedule-run">{content}</div>
      ) : (
        <button type="button" className="schedule-run" onClick={() => navigation.openThread(threadId)}>
          {content}
        </button>
      )}
    </li>
  );
}

function EarlierRuns({ row: { name, lastRun } }: { row: ScheduleRow }): ReactNode {
  const { value: runs, error } = useLoaded(schedules, "runs", { name }, lastRun?.startedAt);
  if (!runs) return <li className="quiet">{error ?? <Skeleton label="Reading the runs" />}</li>;
  return runs.slice(1).map((run) => <RunLine key={run.startedAt} run={run} />);
}

export function ScheduleItem({ row }: { row: ScheduleRow }): ReactNode {
  const { peer, overlay } = useWorkbench();
  const [isOpen, setOpen] = useState(false);
  const { id, name, timing, cwd, paused, nextAt, lastRun } = row;
  const edit = async (): Promise<void> =>
    overlay.set(<ScheduleDialog id={id} known={await peer.ask(schedules, "definition", { name })} />);
  const removal = (
    <Dialog title={`Remove “${name}”?`} verb="Remove" confirm={() => peer.ask(schedules, "remove", { name })}>
      It will start no further run. The threads of its runs stay.
    </Dialog>
  );
  const entries = (): MenuEntry[] => [
    {
      label: "Run now",
      needs: "write",
      disabled: lastRun?.state === "running",
      run: () => peer.ask(schedules, "run", { name }),
    },
    {
      label: paused ? "Resume" : "Pause",
      needs: "write",
      run: () => peer.ask(schedules, "pause", { name, paused: !paused }),
    },
    { label: "Edit…", needs: "write", run: edit },
    "separator",
    { label: "Remove…", needs: "write", danger: true, run: () => overlay.set(removal) },
  ];
  const next = paused ? "Paused" : nextAt === undefined ? "No further run" : `Next: ${format.moment(nextAt)}`;
  return (
    <li className="schedule" aria-label={name}>
      <div className="schedule-head">
        <h2 className="cut">{name}</h2>
        <p className="schedule-about quiet">
          {describeTiming(timing)} · {format.folderName(cwd)}
        </p>
        <span className="schedule-next">{next}</span>
        <Menu align="end" entries={entries}>
          <Button icon={Ellipsis} label={`Actions for ${name}`} />
        </Menu>
      </div>
      {lastRun && (
        <ul aria-label={`Runs of ${name}`}>
          <RunLine run={lastRun} />
          {isOpen && <EarlierRuns row={row} />}
        </ul>
      )}
      {row.runs > 1 && (
        <Button
          look="ghost"
          icon={isOpen ? ChevronDown : ChevronRight}
          aria-expanded={isOpen}
          onClick={() => setOpen(!isOpen)}
        >
          Earlier runs
        </Button>
      )}
    </li>
  );
}
