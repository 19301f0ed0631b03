import { CircleAlert, CircleCheck, CircleSlash, Clock, type LucideIcon, PlaneLanding, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { Empty, format, Skeleton, Spinner, useActor, useWorkbench } from "tau/kit/view";
import { Actions, Output } from "./actions.tsx";
import { isOpen, isUndone, type Landing, landings, type Stage } from "./protocol.ts";
import { detailOf, labelOf } from "./words.ts";

/** A stage that is not listed gets a spinner. */
const ICONS: Partial<Record<Stage, LucideIcon>> = {
  waiting: Clock,
  blocked: Clock,
  following: Clock,
  requesting: Clock,
  landed: CircleCheck,
  "left-out": CircleAlert,
  cancelled: CircleSlash,
};

function Row({ landing, all }: { landing: Landing; all: readonly Landing[] }): ReactNode {
  const { navigation } = useWorkbench();
  const { stage, thread, title, parts, at, undoes } = landing;
  const Icon = undoes && stage === "landed" ? Undo2 : (ICONS[stage] ?? Spinner);
  const [label, detail] = [labelOf(landing) + (isUndone(landing, all) ? ", then undone" : ""), detailOf(landing)];
  const projects = parts.map(({ project }) => format.folderName(project)).join(", ");
  return (
    <li data-stage={stage}>
      <Icon />
      <div className="landing-words">
        <button type="button" className="cut" onClick={() => navigation.openThread(thread)}>
          {format.title(title)}
        </button>
        <span className="caption">{[label, projects, format.when(at)].join(" · ")}</span>
        {detail && <span className="caption">{detail}</span>}
        <Output landing={landing} />
      </div>
      <div className="hstack">
        <Actions landing={landing} all={all} />
      </div>
    </li>
  );
}

export default function Panel(): ReactNode {
  const all = useActor(landings);
  if (!all) return <Skeleton label="Loading the landing queue" />;
  if (all.length === 0)
    return (
      <Empty icon={PlaneLanding} title="Nothing is queued to land">
        <p>
          Choose Land… in the menu of a thread that works in a worktree. Tau merges it into the base branch once your
          check passes.
        </p>
      </Empty>
    );
  const groups = { Queue: all.filter(isOpen), Finished: all.filter((found) => !isOpen(found)).toReversed() };
  return (
    <div className="landing-panel">
      {Object.entries(groups).map(
        ([name, rows]) =>
          rows.length > 0 && (
            <section key={name} aria-label={name}>
              <h2 className="caption">{name}</h2>
              <ul className="landing-list">
                {rows.map((found) => (
                  <Row key={found.id} landing={found} all={all} />
                ))}
              </ul>
            </section>
          ),
      )}
    </div>
  );
}
