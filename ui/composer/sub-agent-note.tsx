import { Network } from "lucide-react";
import type { ReactNode } from "react";
import type { ThreadInfo } from "../../machines/protocol/thread.ts";
import { Button } from "../primitives/button.tsx";
import { Callout } from "../primitives/feedback.tsx";
import { useWorkbench } from "../workbench.ts";

/** Shown in place of the composer for a sub-agent that its runtime runs by itself. */
export default function SubAgentNote({ info: { parent = "" } }: { info: ThreadInfo }): ReactNode {
  const { navigation } = useWorkbench();
  return (
    <div className="composer-dock column">
      <Callout
        level="info"
        icon={Network}
        title="Only the parent thread can send prompts to this sub-agent"
        actions={<Button onClick={() => navigation.openThread(parent)}>Open the parent thread</Button>}
      />
    </div>
  );
}
