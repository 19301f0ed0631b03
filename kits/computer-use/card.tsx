import { Camera, Monitor } from "lucide-react";
import type { ReactNode } from "react";
import type { Transcript } from "tau/kit";
import { openPanel, useWorkbench } from "tau/kit/view";
import { Step } from "../preview/api.ts";

type Call = Extract<Transcript.Item, { kind: "tool" }>;

/** The input may be cut short, or still on its way. */
function commandIn({ input }: Call): string {
  const quoted = /"command":\s*("(?:[^"\\]|\\.)*")/.exec(input)?.[1];
  return quoted ? (JSON.parse(quoted) as string) : "a program";
}

export default function ComputerCard({ calls, thread }: { calls: readonly Call[]; thread: string }): ReactNode {
  const workbench = useWorkbench();
  const show = { label: "Show the screen", run: () => openPanel(workbench, "computer") };
  return calls.map((call) =>
    call.name === "computer_launch" ? (
      <Step
        key={call.id}
        call={call}
        icon={Monitor}
        verbs={["Could not launch", "Launching", "Launched"]}
        subject={commandIn(call)}
        show={workbench.route.current.id === thread ? show : undefined}
      />
    ) : (
      <Step
        key={call.id}
        call={call}
        icon={Camera}
        verbs={["Could not take", "Taking", "Took"]}
        subject="a screenshot"
      />
    ),
  );
}
