import { RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button, useWorkbench } from "tau/kit/view";
import { goals } from "./protocol.ts";

export default function TryAgain({ thread, look }: { thread: string; look?: "ghost" }): ReactNode {
  const { attempt, peer } = useWorkbench();
  return (
    <Button
      look={look}
      needs="write"
      icon={RotateCw}
      tooltip="Runs the check now, with a new allowance of rounds."
      onClick={() => attempt(() => peer.ask(goals, "start", { thread }))}
    >
      Try again
    </Button>
  );
}
