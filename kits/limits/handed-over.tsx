import { ArrowRightLeft } from "lucide-react";
import type { ReactNode } from "react";
import { threadAt } from "tau/kit";
import { Button, Callout, useWorkbench } from "tau/kit/view";
import type { KitStatus } from "../common/api.ts";

interface Props {
  thread: string;
  status: KitStatus;
  successor: string;
}

/** Leads from a limited thread to the one that has taken its work over. */
export default function HandedOver({ thread, status, successor }: Props): ReactNode {
  const { peer, navigation, attempt } = useWorkbench();
  const actions = (
    <>
      <Button onClick={() => navigation.openThread(successor)}>Open that thread</Button>
      {status.state === "running" && (
        <Button needs="write" onClick={() => attempt(() => peer.ask(threadAt(thread), "stop", {}))}>
          Stop
        </Button>
      )}
    </>
  );
  return (
    <Callout
      level={status.state === "failed" ? "warning" : "info"}
      icon={ArrowRightLeft}
      title={status.label}
      text="This thread reached a usage limit, so another agent took its work over in the same folder."
      actions={actions}
    />
  );
}
