import { type MouseEvent, type ReactNode, useLayoutEffect, useRef } from "react";
import { threadAt } from "tau/kit";
import { Button, format, ProjectMark, useWorkbench } from "tau/kit/view";
import { type KnownHost, openThreadOn, peerOf } from "../inbox/api.ts";
import { Elapsed, ThreadState } from "../thread-rail/api.ts";
import type { Card } from "./protocol.ts";

/** A click this soon after a card has moved was aimed at the card that was there before. */
const REACTION_MS = 600;

export function spentOf({ cost, covered, tokens }: Pick<Card, "cost" | "covered" | "tokens">): string {
  if (cost > 0) return format.cost(cost);
  if (covered > 0) return `${format.cost(covered)} on subscription`;
  return tokens > 0 ? `${format.count(tokens)} tokens` : "No cost yet";
}

export function ThreadCard({ card, host, place }: { card: Card; host: KnownHost; place: number }): ReactNode {
  const workbench = useWorkbench();
  const { whereabouts, attempt, toast } = workbench;
  const { row } = card;
  const { machine, machineName, readOnly } = host;
  const { id, cwd, project = cwd, startedAt, status } = row;
  const title = format.title(row.title);
  const open = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    openThreadOn(workbench, machine, id);
  };
  const moved = useRef({ place, at: -Infinity });
  useLayoutEffect(() => {
    if (place !== moved.current.place) moved.current = { place, at: performance.now() };
  }, [place]);
  const stop = ({ detail: clicks, timeStamp }: MouseEvent): void => {
    if (clicks > 0 && timeStamp - moved.current.at < REACTION_MS)
      toast("Nothing was stopped, because the cards had just moved. Check the thread, then try again.");
    else attempt(() => peerOf(workbench, machine).ask(threadAt(id), "stop", {}));
  };
  return (
    <li className="overview-card vstack" data-status={status}>
      <div className="overview-card-head hstack">
        <h2 className="cut grow">
          <a href={whereabouts.addressOn(machine, { thread: id })} draggable={false} onClick={open}>
            {title}
          </a>
        </h2>
        <Button
          look="ghost"
          needs={machineName === undefined ? "write" : undefined}
          disabled={readOnly || host.problem !== undefined}
          aria-label={`Stop: ${title}`}
          onClick={stop}
        >
          Stop
        </Button>
      </div>
      <p className="overview-line hstack caption">
        <span className="thread-facts-line">
          <ThreadState row={row} />
        </span>
        {startedAt !== undefined && <Elapsed since={startedAt} />}
      </p>
      <div className="overview-doing">
        <p className="cut">{card.doing}</p>
        {card.subject ? <code>{card.subject}</code> : <p className="overview-said caption">{card.said}</p>}
      </div>
      <p className="overview-line hstack caption">
        <ProjectMark path={project} />
        <span className="cut">
          {format.folderName(project)}
          {machineName !== undefined && ` on ${machineName}`}
        </span>
        <span className="cut grow">{card.model && `· ${card.model.replace(/^[^/]+\//, "")}`}</span>
        <span className="overview-cost">{spentOf(card)}</span>
      </p>
    </li>
  );
}
