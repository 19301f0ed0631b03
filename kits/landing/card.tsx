import { PlaneLanding } from "lucide-react";
import type { ReactNode } from "react";
import { Button, Callout, openPanel, useWorkbench } from "tau/kit/view";
import { Actions, Output, useLatest } from "./actions.tsx";
import { detailOf, labelOf } from "./words.ts";

/** Where the thread's latest landing stands. */
export default function Card({ thread }: { thread: string }): ReactNode {
  const workbench = useWorkbench();
  const { landing, all } = useLatest(thread);
  if (!landing) return null;
  return (
    <section className="landing-card" aria-label="Landing">
      <Callout
        level={landing.stage === "left-out" ? "warning" : "info"}
        icon={PlaneLanding}
        title={labelOf(landing)}
        text={detailOf(landing)}
        actions={
          <>
            <Button look="ghost" onClick={() => openPanel(workbench, "landing")}>
              Show the queue
            </Button>
            <Actions landing={landing} all={all} />
          </>
        }
      >
        {landing.stage === "left-out" && <Output landing={landing} />}
      </Callout>
    </section>
  );
}
