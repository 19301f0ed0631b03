import { CircleAlert, CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Callout, Empty, reviseWork, Skeleton, useStore, useWatched, useWorkbench } from "tau/kit/view";
import { CodeSpans, type StageOwner } from "../common/api.ts";
import { rewinding } from "../rewind/protocol.ts";
import type { Act } from "./actions.ts";
import { Footer } from "./footer.tsx";
import { stateOf, type Scope } from "./kept.ts";
import { DiffList } from "./list.tsx";
import { type Changes, useChanges } from "./loading.ts";
import { Toolbar } from "./toolbar.tsx";

const WORKING: Scope = { kind: "working" };
const NOTHING: Record<Scope["kind"], [title: string, text: string]> = {
  turn: ["The agent has not changed any files", "Each turn's changes appear here as it ends."],
  working: ["Nothing to commit", "Changes appear here as the agent works."],
  branch: ["This branch is the same as its base", "Its commits and its uncommitted changes appear here."],
};

function Cautions({ changes: { standing, leftOut } }: { changes: Changes }): ReactNode {
  const { underway, conflicts, branch } = standing;
  return (
    <div className="review-cautions">
      {underway ? (
        <Callout level="warning" title={`A ${underway} is in progress`}>
          {conflicts.length > 0 && <p>Resolve each conflict, and mark it as resolved under Working tree.</p>}
        </Callout>
      ) : (
        branch === undefined && (
          <Callout level="warning" title="HEAD is detached, so new commits will not be on a branch" />
        )
      )}
      {!!leftOut && (
        <Callout level="warning" title={`${leftOut} untracked ${leftOut === 1 ? "file is" : "files are"} not shown`}>
          <p>There are over 5,000, or they cannot be read. Add generated files to .gitignore.</p>
        </Callout>
      )}
    </div>
  );
}

export default function ReviewPanel({ thread, cwd }: StageOwner): ReactNode {
  const workbench = useWorkbench();
  const hasTurns =
    useWatched(workbench.kits, ({ kits }) =>
      kits.some(({ manifest, status }) => `kit/${manifest.id}` === rewinding.path && status === "on"),
    ) ?? false;
  const chosen = useStore(stateOf(workbench).scopes, (all) => all.find(([id]) => id === thread)?.[1] ?? WORKING);
  const scope = chosen.kind === "turn" && !hasTurns ? WORKING : chosen;
  const { changes, error, reload } = useChanges({ thread, cwd, scope });
  const [running, setRunning] = useState<readonly string[]>([]);
  const act: Act = (name, work) => {
    setRunning((names) => [...names, name]);
    const ended = (): void => setRunning((names) => names.toSpliced(names.indexOf(name), 1));
    workbench.attempt(() =>
      work()
        .then(reviseWork)
        .finally(() => void reload().then(ended)),
    );
  };
  const shared = { thread, cwd, changes, act, reload };
  const [title, text] = NOTHING[scope.kind];
  return (
    <div className="review vstack" aria-busy={running.length > 0 || (!changes && error === undefined)}>
      <Toolbar {...shared} scope={scope} hasTurns={hasTurns} />
      {changes && <Cautions changes={changes} />}
      {changes ? (
        <DiffList key={`${scope.kind} ${scope.turn}`} {...shared} changes={changes}>
          <Empty icon={CircleCheck} title={title}>
            {text}
          </Empty>
        </DiffList>
      ) : (
        <div className="review-list">
          {error === undefined ? (
            <Skeleton label="Loading the changes" lines={8} />
          ) : (
            <Empty icon={CircleAlert} title="The changes cannot be shown">
              <p>
                <CodeSpans text={error} />
              </p>
            </Empty>
          )}
        </div>
      )}
      <Footer {...shared} pushing={running.includes("push")} />
    </div>
  );
}
