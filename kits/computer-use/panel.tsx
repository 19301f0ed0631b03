import { CircleAlert, Keyboard, Monitor } from "lucide-react";
import { type ReactNode, useCallback, useRef } from "react";
import { Button, Empty, Skeleton, useActor, useWorkbench } from "tau/kit/view";
import type { StageOwner } from "../common/api.ts";
import { LiveScreen } from "../preview/api.ts";
import type { Input } from "../preview/protocol.ts";
import "./panel.css";
import { MAX_TEXT_LENGTH, type ScreenKind, screenOf, type Status } from "./protocol.ts";

const NAMES: Record<ScreenKind, string> = {
  private: "Private display",
  sandboxed: "Sandboxed display",
  real: "Your screen",
};

function hintFor({ kind, isTakenOver }: Status): string {
  if (!isTakenOver) return "The agent has control. Take over to pause it and work here yourself.";
  const how = kind === "real" ? " Use this computer's own mouse and keyboard." : "";
  return `You have control. The agent waits, and takes no screenshots.${how}`;
}

function OpenScreen({ thread, status }: { thread: string; status: Status }): ReactNode {
  const { attempt, peer } = useWorkbench();
  const { kind = "private", isTakenOver } = status;
  const keysRef = useRef<HTMLTextAreaElement>(null);
  const controlRef = useRef<HTMLButtonElement>(null);
  const nextFrame = useCallback((seen?: string) => peer.ask(screenOf(thread), "frame", { seen }), [peer, thread]);
  const send = useCallback(
    (input: { batch: string; events: Input[] }) => peer.ask(screenOf(thread), "input", input).then(() => ({})),
    [peer, thread],
  );
  const tell = (type: "take-over" | "hand-back" | "stop"): void => attempt(() => peer.ask(screenOf(thread), type, {}));
  const takesInput = isTakenOver && kind !== "real";
  return (
    <div className="computer vstack" data-taken-over={isTakenOver || undefined}>
      <div className="computer-bar hstack">
        <span className="cut">{NAMES[kind]}</span>
        {takesInput && (
          <Button
            className="computer-keyboard"
            icon={Keyboard}
            label="Type on the screen"
            onClick={() => keysRef.current?.focus()}
          />
        )}
        <Button
          ref={controlRef}
          look={isTakenOver ? "primary" : undefined}
          // The second click of a double click would undo the first.
          onClick={({ detail }) => detail < 2 && tell(isTakenOver ? "hand-back" : "take-over")}
        >
          {isTakenOver ? "Hand back" : "Take over"}
        </Button>
        <Button
          aria-label="Stop and close the screen"
          data-tooltip={kind === "real" ? "Stop the agent and end its access" : "Stop the agent and close its programs"}
          onClick={() => tell("stop")}
        >
          Stop
        </Button>
      </div>
      <output className="computer-hint">{hintFor(status)}</output>
      <div className="computer-room">
        <LiveScreen
          kind="screen"
          label={`${NAMES[kind]}, live`}
          nextFrame={nextFrame}
          send={takesInput ? send : undefined}
          maxLength={MAX_TEXT_LENGTH}
          keysRef={keysRef}
          leave={() => controlRef.current?.focus()}
        />
      </div>
    </div>
  );
}

export default function ComputerPanel({ thread }: StageOwner): ReactNode {
  const status = useActor(screenOf(thread));
  if (!status || status.phase === "opening") return <Skeleton label="Loading the screen" lines={1} />;
  if (status.phase === "open") return <OpenScreen key={thread} thread={thread} status={status} />;
  return (
    <Empty
      icon={status.problem ? CircleAlert : Monitor}
      title={status.problem ? "The screen has closed" : "No screen is open"}
    >
      <p>
        {status.problem ?? "Ask the agent to use a desktop program. You can watch it here, and take over at any time."}
      </p>
    </Empty>
  );
}
