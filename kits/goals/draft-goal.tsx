import { Target, X } from "lucide-react";
import type { ReactNode } from "react";
import { counted } from "tau/kit";
import { Button, useWorkbench } from "tau/kit/view";
import { goalIn, KIT } from "./protocol.ts";

/** The goal that the draft's prompt will be sent with. */
export default function DraftGoal(props: { thread: string; kitOptions: Record<string, unknown> }): ReactNode {
  const { thread, kitOptions } = props;
  const { drafts, composers, commands } = useWorkbench();
  const goal = goalIn(kitOptions);
  if (!goal?.check) return null;
  const remove = (): void => {
    const { [KIT]: _removed, ...others } = kitOptions;
    drafts.change(thread, { kitOptions: Object.keys(others).length > 0 ? others : undefined });
    composers.focus();
  };
  return (
    <section className="goal" aria-label="Goal of this prompt">
      <div className="goal-head hstack">
        <button type="button" className="goal-title hstack grow" onClick={() => commands.run("goals.until")}>
          <Target />
          <span className="goal-label">Until this passes</span>
          <code className="cut">{goal.check}</code>
          {goal.rounds && <span className="goal-note">{counted(goal.rounds, "round")} at most</span>}
        </button>
        <Button icon={X} label="Remove the goal" onClick={remove} />
      </div>
    </section>
  );
}
