import { Columns2, History, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { Button, format, Menu, useStore, useWorkbench } from "tau/kit/view";
import { Select } from "tau/kit/widgets";
import { type Act, undoRevert } from "./actions.ts";
import { stateOf, type Scope } from "./kept.ts";
import type { Changes, Subject } from "./loading.ts";
import { setScope } from "./scope.ts";

const SCOPES: readonly [Scope["kind"], string][] = [
  ["turn", "Turn"],
  ["working", "Working tree"],
  ["branch", "Branch"],
];

interface ToolbarProps extends Subject {
  changes?: Changes;
  hasTurns: boolean;
  act: Act;
  reload: () => unknown;
}

function Against({ base: { branch, url } }: { base: NonNullable<Changes["base"]> }): ReactNode {
  return (
    <span className="cut review-base">
      against{" "}
      {url && /^https?:\/\//.test(url) ? (
        <a href={url} target="_blank" rel="noreferrer" data-tooltip="Open the pull request">
          {branch}
        </a>
      ) : (
        branch
      )}
    </span>
  );
}

export function Toolbar({ thread, cwd, scope, changes, hasTurns, act, reload }: ToolbarProps): ReactNode {
  const workbench = useWorkbench();
  const kept = stateOf(workbench);
  const split = useStore(kept.split);
  const undos = useStore(kept.reverts)
    .filter((revert) => revert.cwd === cwd)
    .map((revert) => ({
      label: revert.reverted.path,
      hint: format.moment(revert.at),
      run: () => act("undo", () => undoRevert(workbench, revert)),
    }));
  const { turns = [], turn, base } = changes ?? {};
  return (
    <div className="review-bar">
      <div className="review-scopes" role="group" aria-label="Scope">
        {SCOPES.filter(([kind]) => hasTurns || kind !== "turn").map(([kind, name]) => (
          <Button
            key={kind}
            look="ghost"
            aria-pressed={kind === scope.kind}
            data-takes-focus={kind === scope.kind || undefined}
            onClick={() => setScope(workbench, thread, { kind })}
          >
            {name}
          </Button>
        ))}
      </div>
      <div className="review-subject">
        {turn !== undefined && (
          <Select
            label="Turn"
            value={turn}
            options={Object.fromEntries(turns.map((one) => [one.turn, one.title]))}
            onChange={(chosen) =>
              setScope(workbench, thread, { kind: "turn", turn: chosen === turns[0]?.turn ? undefined : chosen })
            }
          />
        )}
        {base && <Against base={base} />}
      </div>
      {undos.length > 0 && (
        <Menu align="end" entries={() => undos}>
          <Button icon={History} label="Undo a revert" />
        </Menu>
      )}
      <Button icon={Columns2} label="Split view" aria-pressed={split} onClick={() => kept.split.set(!split)} />
      <Button icon={RotateCw} label="Refresh the changes" onClick={reload} />
    </div>
  );
}
