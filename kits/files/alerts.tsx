import type { ReactNode } from "react";
import { Button, Callout, useWorkbench } from "tau/kit/view";
import { useBuffer } from "./buffers.ts";
import type { BufferActor } from "./machine.ts";
import { MARKERS, mergeTexts } from "./merge.ts";

interface AlertsProps {
  readonly actor: BufferActor;
  readonly isComparing: boolean;
  readonly onCompare: (isComparing: boolean) => void;
  /** Called before a button is removed, so that the focus is not lost with it. */
  readonly focusText: () => void;
}

const CONFLICT_START = new RegExp(`^${MARKERS.mine}$`, "m");

function Conflict({ actor, isComparing, onCompare, focusText }: AlertsProps): ReactNode {
  const { attempt } = useWorkbench();
  const { text, base, disk } = useBuffer(actor).context;
  const isGone = disk.version === null;
  const answer = (type: "overwrite" | "discard") => (): void => {
    focusText();
    actor.send({ type });
  };
  const merge = (theirs: string): void => {
    focusText();
    actor.send({ type: "merged", text: mergeTexts(base.text, text, theirs) });
  };
  const { text: diskText } = disk;
  return (
    <Callout
      level="warning"
      title={isGone ? "This file was deleted on disk" : "This file has changed on disk"}
      actions={
        <>
          {diskText !== undefined && (
            <>
              <Button onClick={() => onCompare(!isComparing)}>{isComparing ? "Stop comparing" : "Compare"}</Button>
              <Button onClick={() => attempt(() => merge(diskText))}>Merge</Button>
            </>
          )}
          <Button onClick={answer("discard")}>{isGone ? "Discard my changes" : "Load from disk"}</Button>
          <Button onClick={answer("overwrite")}>{isGone ? "Save it again" : "Overwrite"}</Button>
        </>
      }
    >
      <p>
        {isComparing
          ? "The version on disk is shown in red, and yours in green."
          : "Your unsaved changes are kept until you choose."}
      </p>
    </Callout>
  );
}

/** Shows what keeps the editor's text from being saved, such as a conflict. */
export function Alerts(props: AlertsProps): ReactNode {
  const { value: state, context } = useBuffer(props.actor);
  return (
    <div className="file-alerts" role="alert">
      {state === "conflict" && <Conflict {...props} />}
      {state === "unsaved" && CONFLICT_START.test(context.text) && (
        <Callout level="warning" title="Some lines were changed on both sides">
          <p>
            Both versions are shown between conflict markers. Keep what you want and remove the markers before you save.
          </p>
        </Callout>
      )}
      {context.problem !== undefined && (
        <Callout level="error" title="This file was not saved">
          <p>{context.problem} Your changes are kept.</p>
        </Callout>
      )}
    </div>
  );
}
