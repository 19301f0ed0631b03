import { MessageSquareOff } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { ThreadWatch } from "../../machines/client/link/thread-views.ts";
import { capitalized, formatCost, titleOrUntitled } from "../format.ts";
import { useStore, useWatched } from "../hooks.ts";
import { Button } from "../primitives/button.tsx";
import { Empty, Skeleton } from "../primitives/feedback.tsx";
import { paceOf, Transcript } from "../transcript/transcript.tsx";
import { useWorkbench } from "../workbench.ts";

interface ThreadReadingProps {
  thread: string;
  watch: ThreadWatch;
  /** The button in its head. */
  action: ReactNode;
  /** Drawn under its head. */
  children?: ReactNode;
}

export function ThreadReading({ thread, watch, action, children }: ThreadReadingProps): ReactNode {
  const view = useWatched(watch, (state) => state, paceOf);
  const refusal = useStore(watch, (current) => (current.status === "refused" ? current.refusal : undefined));
  if (refusal !== undefined)
    return (
      <Empty
        icon={MessageSquareOff}
        title={refusal.code === "not-found" ? "This thread no longer exists" : "This thread cannot be shown"}
      >
        {refusal.message}
      </Empty>
    );
  if (!view) return <Skeleton label="Loading the thread" lines={6} />;
  const { title, status, usage } = view.info;
  return (
    <>
      <div className="document-head">
        <span className="cut">{titleOrUntitled(title)}</span>
        <span className="thread-facts grow cut">
          <span>{capitalized(status)}</span>
          {usage && usage.cost > 0 && <span>{formatCost(usage.cost)}</span>}
        </span>
        {action}
      </div>
      {children}
      <Transcript thread={thread} view={view} readOnly />
    </>
  );
}

/** Another thread, to read without it becoming the one that the composer talks to. */
export function ThreadTab({ thread }: { thread: string }): ReactNode {
  const workbench = useWorkbench();
  const watch = useMemo(() => workbench.views.of(thread), [workbench, thread]);
  const takesPrompts = useWatched(watch, ({ info }) => !info.subAgent);
  const action = (
    <Button onClick={() => workbench.navigation.openThread(thread)}>
      {takesPrompts === false ? "Open" : "Switch to this thread"}
    </Button>
  );
  return <ThreadReading thread={thread} watch={watch} action={action} />;
}
