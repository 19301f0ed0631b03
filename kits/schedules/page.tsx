import { CalendarClock, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { service } from "tau/kit";
import { Button, Callout, Empty, Skeleton, useActor, useLoaded, useLock, useWorkbench } from "tau/kit/view";
import { ScheduleDialog } from "./dialog.tsx";
import "./page.css";
import { ScheduleItem } from "./item.tsx";
import { schedules } from "./protocol.ts";

export function InboxActions(): ReactNode {
  const { navigation } = useWorkbench();
  return <Button onClick={() => navigation.openPage("schedules")}>Show the schedules</Button>;
}

function ServiceOffer(): ReactNode {
  const { navigation } = useWorkbench();
  const { value: status } = useLoaded(service, "status", {});
  if (!status || status.file !== undefined) return null;
  const setUp = status.obstacle === undefined && (
    <Button needs="owner" onClick={() => navigation.openSettings("connections", "service")}>
      Run as a service…
    </Button>
  );
  return (
    <Callout
      level="info"
      title="Schedules run only while Tau does"
      text="A run that was missed starts late, when Tau next starts."
      actions={setUp}
    />
  );
}

export default function SchedulesPage(): ReactNode {
  const { overlay } = useWorkbench();
  const lock = useLock();
  const rows = useActor(lock ? undefined : schedules);
  if (lock)
    return (
      <Empty icon={CalendarClock} title="Schedules are not shown on this device">
        <p>{lock}</p>
      </Empty>
    );
  const add = (
    <Button look="primary" icon={Plus} needs="write" onClick={() => overlay.set(<ScheduleDialog />)}>
      New schedule…
    </Button>
  );
  if (rows?.length === 0)
    return (
      <Empty icon={CalendarClock} title="No schedules yet">
        <p>A schedule starts a thread at set times, for work such as a nightly update of dependencies.</p>
        {add}
      </Empty>
    );
  return (
    <div className="schedules">
      {rows ? (
        <>
          <div className="hstack">
            <p className="quiet grow">Each run is a new thread.</p>
            {add}
          </div>
          <ul aria-label="Schedules">
            {rows.map((row) => (
              <ScheduleItem key={row.id} row={row} />
            ))}
          </ul>
          <ServiceOffer />
        </>
      ) : (
        <Skeleton label="Reading the schedules" />
      )}
    </div>
  );
}
