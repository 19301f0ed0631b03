import { Camera, Globe } from "lucide-react";
import type { ReactNode } from "react";
import type { Transcript } from "tau/kit";
import { Button, Spinner, useWorkbench } from "tau/kit/view";
import { Images } from "tau/kit/widgets";
import "./card.css";
import { showOrReopen } from "./open.ts";

type Call = Extract<Transcript.Item, { kind: "tool" }>;

/** The input may be cut short, or still on its way. */
const addressIn = ({ input }: Call): string | undefined => /"url":\s*"([^"]*)/.exec(input)?.[1];

function describeCall(call: Call): string {
  const { name, status } = call;
  const [tried, doing, did] =
    name === "preview_open" ? ["Could not open", "Opening", "Opened"] : ["Could not take", "Taking", "Took"];
  const what = name === "preview_open" ? (addressIn(call) ?? "a page") : "a screenshot";
  return `${status === "running" ? doing : status === "done" ? did : tried} ${what}`;
}

function Step({ call, thread }: { call: Call; thread: string }): ReactNode {
  const workbench = useWorkbench();
  const Icon = call.name === "preview_open" ? Globe : Camera;
  const canShow = Icon === Globe && call.status === "done" && workbench.route.current.id === thread;
  return (
    <div className="preview-step">
      <div className="preview-step-line hstack">
        {call.status === "running" ? <Spinner /> : <Icon />}
        <span className="cut">{describeCall(call)}</span>
        {canShow && (
          <Button
            look="ghost"
            needs="write"
            onClick={() => workbench.attempt(() => showOrReopen(workbench, addressIn(call)))}
          >
            Show in Preview
          </Button>
        )}
      </div>
      {call.status === "failed" && <p className="preview-step-failure">{call.text}</p>}
      <Images images={call.images} />
    </div>
  );
}

export default function PreviewCard({ calls, thread }: { calls: readonly Call[]; thread: string }): ReactNode {
  return calls.map((call) => <Step key={call.id} call={call} thread={thread} />);
}
