import { Network } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useState } from "react";
import { describeActor } from "../../../machines/inspection/chart.ts";
import { type ActorDetail, type ActorSummary, inspector } from "../../../machines/protocol/inspector.ts";
import { titleOrUntitled } from "../../format.ts";
import { useActor, useLoaded, useStore, useWatched } from "../../hooks.ts";
import { Empty } from "../../primitives/feedback.tsx";
import { useWorkbench } from "../../workbench.ts";
import "./inspector.css";
import { Statechart } from "./statechart.tsx";

interface Listed extends ActorSummary {
  readonly side: "Host" | "This page";
}

function useActors(): Listed[] {
  const { actors } = useWorkbench();
  const hosts = useActor(inspector) ?? [];
  const [own, setOwn] = useState(() => actors.list());
  useEffect(() => actors.subscribe(() => queueMicrotask(() => setOwn(actors.list()))), [actors]);
  const inOrder = (listed: ActorSummary[], side: Listed["side"]): Listed[] =>
    listed
      .map((actor) => ({ ...actor, side }))
      .toSorted((a, b) => (a.path.replaceAll("/", "\0") < b.path.replaceAll("/", "\0") ? -1 : 1));
  return [...inOrder(hosts, "Host"), ...inOrder(own, "This page")];
}

const TIME = new Intl.DateTimeFormat(undefined, {
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hour12: false,
});

/** The turn's machine does not know that a question is open. */
function OpenQuestion({ thread }: { thread: string | undefined }): ReactNode {
  const waits = useWatched(useWorkbench().list, ({ rows }) =>
    rows.some(({ id, status }) => id === thread && status === "waiting"),
  );
  return waits && " It has asked a question, and waits for the answer.";
}

function Detail({ actor, name }: { actor: Listed; name: string }): ReactNode {
  const { peer, actors } = useWorkbench();
  const { side, path, revision, machine } = actor;
  const load = useCallback(async (): Promise<ActorDetail | undefined> => {
    if (side === "Host") return peer.ask(inspector, "describe", { path });
    const found = actors.get(path);
    return found && describeActor(found);
  }, [peer, actors, side, path]);
  const { states, facts, events } = useLoaded(load, revision).value ?? {};
  if (!states || !events) return null;
  return (
    <section className="actor stack" aria-label="Actor">
      <h3 className="cut">{name}</h3>
      <output>
        <code>{actor.state}</code>{" "}
        {states
          .filter(({ active }) => active)
          .map(({ description }) => description)
          .filter(Boolean)
          .join(" ")}
        {machine === "turn" && <OpenQuestion thread={path.split("/")[1]} />}
      </output>
      {facts && <p className="actor-facts">{facts}</p>}
      <h4>Statechart</h4>
      <Statechart states={states} />
      <h4>Recent events</h4>
      <p className="quiet">Text is left out of events and context, since it may hold a secret.</p>
      <ol className="actor-events" aria-label="Recent events">
        {events.toReversed().map(({ seq, at, type, facts: carried, state }) => (
          <li key={seq}>
            <time>{TIME.format(at)}</time>
            <span>
              {type} <span className="quiet">→ {state}</span>
              {carried && <span className="actor-facts">{carried}</span>}
            </span>
          </li>
        ))}
      </ol>
    </section>
  );
}

export default function InspectorPage(): ReactNode {
  const { settingsRoute, route, list } = useWorkbench();
  const actors = useActors();
  const rows = useWatched(list, (state) => state.rows);
  const asked = useStore(settingsRoute, (current) => current?.row) ?? `threads/${route.current.id}`;
  const [picked, pick] = useState<string>();
  // A working thread is opened at its turn, and a turn that has ended gives way to its thread.
  const shown = (picked === undefined ? [`${asked}/turn`, asked, "threads"] : [picked, picked.replace(/\/turn$/, "")])
    .map((wanted) => actors.find(({ path }) => path === wanted))
    .find(Boolean);
  const depthOf = ({ path }: Listed): number => actors.filter((other) => path.startsWith(`${other.path}/`)).length;
  const nameOf = (actor: Listed): string => {
    if (actor.label !== undefined) return titleOrUntitled(actor.label);
    if (actor.machine === "stage")
      return `stage of ${rows?.find(({ id }) => actor.path.endsWith(id))?.title ?? "a draft"}`;
    return depthOf(actor) > 0 ? actor.path.slice(actor.path.lastIndexOf("/") + 1) : actor.path;
  };
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const items = [...event.currentTarget.querySelectorAll<HTMLElement>("[role=treeitem]")];
    items[items.indexOf(event.target as HTMLElement) + step]?.focus();
  };

  return (
    <div className="inspector">
      <div className="actor-tree" role="tree" aria-label="Actors" onKeyDown={onKeyDown}>
        {[...Map.groupBy(actors, ({ side }) => side)].map(([side, members]) => (
          <div key={side} role="group" aria-label={side}>
            <div className="option-heading caption" aria-hidden>
              {side}
            </div>
            {members.map((actor) => (
              <div
                key={actor.path}
                className="option"
                role="treeitem"
                aria-level={depthOf(actor) + 1}
                aria-selected={actor === shown}
                tabIndex={actor === (shown ?? actors[0]) ? 0 : -1}
                style={{ "--depth": depthOf(actor) }}
                onFocus={() => pick(actor.path)}
              >
                <span className="cut grow">{nameOf(actor)}</span>
                <span className="option-note cut caption">{actor.state.split(", ")[0]?.split(".").at(-1)}</span>
              </div>
            ))}
          </div>
        ))}
      </div>
      {shown ? (
        <Detail key={shown.path} actor={shown} name={nameOf(shown)} />
      ) : (
        picked !== undefined && (
          <Empty icon={Network} title="That actor has stopped">
            A thread has actors while it is watched or has work to do.
          </Empty>
        )
      )}
    </div>
  );
}
