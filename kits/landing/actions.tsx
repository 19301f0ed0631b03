import type { ReactNode } from "react";
import { Button, useActor, useWorkbench } from "tau/kit/view";
import { canUndo, isOpen, type Landing, landings } from "./protocol.ts";

/** What can be done with a landing now. */
export function Actions({ landing, all }: { landing: Landing; all: readonly Landing[] }): ReactNode {
  const { peer, attempt } = useWorkbench();
  const { id, stage, undoes, problem, thread } = landing;
  const button = (label: string, run: () => Promise<unknown>): ReactNode => (
    <Button key={label} needs="write" onClick={() => attempt(run)}>
      {label}
    </Button>
  );
  if (isOpen(landing)) return button("Cancel", () => peer.ask(landings, "cancel", { id }));
  if (all.some((other) => other.thread === thread && isOpen(other))) return null;
  return [
    stage !== "landed" && button("Try again", () => peer.ask(landings, "retry", { id })),
    canUndo(landing, all) && button("Undo", () => peer.ask(landings, "undo", { id })),
    undoes !== undefined &&
      problem?.reason === "check" &&
      button("Undo without the check", () => peer.ask(landings, "undo", { id: undoes, skipsCheck: true })),
  ];
}

export function useLatest(thread: string): { landing?: Landing; all: readonly Landing[] } {
  const all = useActor(landings) ?? [];
  return { all, landing: all.findLast((found) => found.thread === thread) };
}

export function ActionsOfThread({ thread }: { thread: string }): ReactNode {
  const { landing, all } = useLatest(thread);
  return landing && <Actions landing={landing} all={all} />;
}

export function Output({ landing: { problem } }: { landing: Landing }): ReactNode {
  if (!problem?.output) return null;
  return (
    <details className="landing-output">
      <summary>{problem.reason === "conflict" ? "Files" : "Output"}</summary>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls */}
      <pre tabIndex={0}>{problem.output}</pre>
    </details>
  );
}
