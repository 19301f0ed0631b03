import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, belowComposer, Spinner, useActor } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { BLANK, type Board, boardOf } from "./protocol.ts";

const useBoard = ({ id, info }: ComposerState): Board => useActor(info && boardOf(id)) ?? BLANK;

function Widgets({ widgets, label }: { widgets: Board["widgets"]; label: string }): ReactNode {
  if (widgets.length === 0) return null;
  return (
    <div className="pi-widgets" role="group" aria-label={label} tabIndex={0}>
      {widgets.map(({ key, lines }) => (
        <pre key={key}>{lines.join("\n")}</pre>
      ))}
    </div>
  );
}

function Above({ composer }: { composer: ComposerState }): ReactNode {
  const { widgets, working } = useBoard(composer);
  return (
    <>
      {working && composer.info?.phase === "working" && (
        <p className="pi-working hstack caption">
          <Spinner /> <span className="cut">{working}</span>
        </p>
      )}
      <Widgets label="Widgets above the composer" widgets={widgets.filter(({ below }) => !below)} />
    </>
  );
}

function Below({ composer }: { composer: ComposerState }): ReactNode {
  const { widgets, statuses } = useBoard(composer);
  return (
    <>
      <Widgets label="Widgets below the composer" widgets={widgets.filter(({ below }) => below)} />
      {statuses.length > 0 && (
        <ul className="pi-statuses hstack caption" aria-label="Extensions' status">
          {statuses.map(({ key, text }) => (
            <li key={key} className="cut" data-tooltip={text}>
              {text}
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export default [
  aboveComposer.of({ id: "Pi's widgets", View: Above }),
  belowComposer.of({ id: "Pi's status lines", View: Below }),
] satisfies Contribution[];
