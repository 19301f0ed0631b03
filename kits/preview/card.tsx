import { Camera, Globe } from "lucide-react";
import type { ReactNode } from "react";
import type { Transcript } from "tau/kit";
import { useWorkbench } from "tau/kit/view";
import { showOrReopen } from "./open.ts";
import Step from "./step.tsx";

type Call = Extract<Transcript.Item, { kind: "tool" }>;

/** The input may be cut short, or still on its way. */
const addressIn = ({ input }: Call): string | undefined => /"url":\s*"([^"]*)/.exec(input)?.[1];

export default function PreviewCard({ calls, thread }: { calls: readonly Call[]; thread: string }): ReactNode {
  const workbench = useWorkbench();
  return calls.map((call) => {
    if (call.name !== "preview_open")
      return (
        <Step
          key={call.id}
          call={call}
          icon={Camera}
          verbs={["Could not take", "Taking", "Took"]}
          subject="a screenshot"
        />
      );
    const run = (): void => workbench.attempt(() => showOrReopen(workbench, addressIn(call)));
    return (
      <Step
        key={call.id}
        call={call}
        icon={Globe}
        verbs={["Could not open", "Opening", "Opened"]}
        subject={addressIn(call) ?? "a page"}
        show={workbench.route.current.id === thread ? { label: "Show in Preview", run } : undefined}
      />
    );
  });
}
