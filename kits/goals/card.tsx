import { ChevronUp, CircleCheck, CirclePause, CircleSlash, CircleX, Target, TriangleAlert, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { threadAt } from "tau/kit";
import { Button, Spinner, useActor, useWorkbench } from "tau/kit/view";
import type { ThreadInfo } from "../common/api.ts";
import { goalOf, goals, STATUS } from "./protocol.ts";
import { Rounds } from "./round-list.tsx";
import { statusOf } from "./status.ts";
import TryAgain from "./try-again.tsx";

const ICONS = { running: Target, watching: CirclePause, passed: CircleCheck, failed: CircleX };

/** A thread's goal, above its composer, for as long as the thread has the status `check`. */
export default function GoalCard({ info }: { info: ThreadInfo }): ReactNode {
  const { attempt, peer, composers } = useWorkbench();
  const { id: thread } = info;
  const latest = useActor(goalOf(thread));
  const [chosen, choose] = useState<boolean>();
  const status = info.statuses?.[STATUS];
  if (!status) return null;

  const { state, label, detail } = status;
  const isOver = state === "passed" || state === "failed";
  // A goal that could not be set has only a status, and the latest goal is then an earlier one.
  const goal = latest && (!isOver || statusOf(latest)?.detail === detail) ? latest : undefined;
  const hasRounds = goal !== undefined && (goal.results.length > 0 || goal.output !== undefined);
  const isOpen = hasRounds && (chosen ?? goal.stage === "failed");
  const isDoubtful = state === "passed" && detail !== undefined;
  const isStopped = goal?.stage === "stopped";
  const Icon = isDoubtful ? TriangleAlert : isStopped ? CircleSlash : ICONS[state];
  const act = (ask: () => Promise<void>): void => {
    attempt(ask);
    composers.focus();
  };
  return (
    <section className="goal" aria-label="Goal" data-state={isDoubtful ? "doubtful" : isStopped ? "stopped" : state}>
      <div className="goal-head hstack">
        <button
          type="button"
          className="goal-title hstack grow"
          disabled={!hasRounds}
          aria-expanded={isOpen}
          onClick={() => choose(!isOpen)}
        >
          {goal?.stage === "checking" ? <Spinner /> : <Icon />}
          <span className="goal-label" aria-live="polite">
            {label}
          </span>
          <code className="cut grow">{goal?.check}</code>
          {hasRounds && <ChevronUp className="goal-chevron" />}
        </button>
        {state === "failed" && goal && <TryAgain thread={thread} look="ghost" />}
        {!isOver && !info.phase && (
          <Button look="ghost" needs="write" onClick={() => act(() => peer.ask(threadAt(thread), "stop", {}))}>
            Stop
          </Button>
        )}
        {isOver && (
          <Button
            needs="write"
            icon={X}
            label="Dismiss the goal"
            onClick={() => act(() => peer.ask(goals, "dismiss", { thread }))}
          />
        )}
      </div>
      {detail && !isStopped && <p className="goal-detail">{goal?.reason ?? detail}</p>}
      {isOpen && <Rounds goal={goal} />}
    </section>
  );
}
