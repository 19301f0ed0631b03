import {
  CircleAlert,
  CircleCheck,
  CirclePause,
  Clock,
  Hourglass,
  ListTodo,
  type LucideIcon,
  MessageCircleQuestion,
} from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { format, Spinner, useSlot } from "tau/kit/view";
import type { KitStatus, ThreadRow } from "../common/api.ts";
import { inboxReasons } from "../inbox/api.ts";
import { STATUS_LABELS } from "./status.ts";

const ICONS: Partial<Record<ThreadRow["status"] | KitStatus["state"], LucideIcon>> = {
  waiting: MessageCircleQuestion,
  limited: Hourglass,
  failed: CircleAlert,
  interrupted: CirclePause,
  watching: Clock,
  passed: CircleCheck,
};

function Status({
  status,
  icon: Icon,
  label,
  detail,
}: {
  status: string;
  icon?: LucideIcon;
  label: string;
  detail?: string;
}): ReactNode {
  return (
    <span className="thread-status hstack" data-status={status} data-tooltip={detail}>
      {Icon ? <Icon /> : <Spinner />}
      <span className="cut">{label}</span>
    </span>
  );
}

/** A thread's own status, its queue, what kits report and its to-do progress, the most important first. */
export function ThreadState({ row }: { row: ThreadRow }): ReactNode {
  const { status, queued, held = 0, resetsAt, progress, statuses = {} } = row;
  const reasons = useSlot(inboxReasons);
  const until = resetsAt === undefined ? "" : ` until ${format.moment(resetsAt)}`;
  const reported = Object.entries(statuses).toSorted(
    ([, a], [, b]) => Number(!a.reason) - Number(!b.reason) || b.at - a.at,
  );
  return (
    <>
      {status !== "idle" && <Status status={status} icon={ICONS[status]} label={STATUS_LABELS[status] + until} />}
      {queued > held && <span>{queued - held} queued</span>}
      {held > 0 && <span>{held} on hold</span>}
      {reported.map(([name, { state, label, detail, reason }]) => (
        <Status
          key={name}
          status={reason && state !== "failed" ? "waiting" : state === "running" ? "busy" : state}
          icon={reasons.get(name)?.icon ?? ICONS[state]}
          label={label}
          detail={detail}
        />
      ))}
      {progress && progress.done < progress.total && (
        <span
          className="thread-fact hstack"
          role="img"
          aria-label={`${progress.done} of ${progress.total} to-dos done`}
        >
          <ListTodo />
          {progress.done}/{progress.total}
        </span>
      )}
    </>
  );
}

/** A ticking display of how long a turn has run. */
export function Elapsed({ since }: { since: number }): ReactNode {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return format.duration(now - since);
}
