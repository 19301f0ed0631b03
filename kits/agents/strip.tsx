import { CirclePause, Network } from "lucide-react";
import type { ReactNode } from "react";
import { counted, threadAt } from "tau/kit";
import { Button, openPanel, useThreadWatch, useWatched, useWorkbench } from "tau/kit/view";

/** Above the composer, since a thread's agents go on after its own turn has ended. */
export default function Strip({
  thread,
  working,
  interrupted,
  stopping,
}: {
  thread: string;
  working: number;
  interrupted: number;
  stopping: number;
}): ReactNode {
  const workbench = useWorkbench();
  const hasTurn = useWatched(useThreadWatch(thread), ({ info }) => info.phase !== undefined);
  const tell = (type: "stop" | "resume"): void => {
    workbench.attempt(() => workbench.peer.ask(threadAt(thread), type, {}));
    workbench.composers.focus();
  };
  const facts = [
    working > 0 && `${counted(working, "agent")} working`,
    interrupted > 0 && `${counted(interrupted, "agent")} interrupted`,
    stopping > 0 && `${counted(stopping, "agent")} not stopped yet: no connection`,
  ];
  return (
    <section className="agents-strip" aria-label="Sub-agents">
      <Button look="ghost" icon={working > 0 ? Network : CirclePause} onClick={() => openPanel(workbench, "agents")}>
        {facts.filter(Boolean).join(", ") || "Sub-agents are sending their results"}
      </Button>
      <span className="grow" />
      {interrupted > 0 && (
        <Button look="ghost" needs="write" onClick={() => tell("resume")}>
          Resume all
        </Button>
      )}
      {!hasTurn && (stopping === 0 || working + interrupted > 0) && (
        <Button look="ghost" needs="write" onClick={() => tell("stop")}>
          Stop all
        </Button>
      )}
    </section>
  );
}
