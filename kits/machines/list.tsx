import { ChevronDown, ChevronRight, PanelRight, Server } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { Button, format, useStore, useWatched, useWorkbench } from "tau/kit/view";
import { RemoteHostStatusLabel } from "tau/kit/widgets";
import type { ThreadRow } from "../common/api.ts";
import { type RemoteHostInfo, THREAD_TAB } from "./protocol.ts";
import { useThreadsOn } from "./use-threads.ts";
import "./machines.css";

const SHOWN_THREADS = 6;
const STATUSES: Partial<Record<ThreadRow["status"], string>> = {
  running: "Working",
  waiting: "Needs you",
  limited: "Limited",
  failed: "Failed",
  interrupted: "Interrupted",
};

function LinkTo({ hostId, thread, children }: { hostId: string; thread?: string; children: ReactNode }): ReactNode {
  const { whereabouts } = useWorkbench();
  const query = thread === undefined ? undefined : { thread };
  const go = (event: MouseEvent): void => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    whereabouts.go(hostId, query);
  };
  return (
    <a className="machine-line hstack" href={whereabouts.addressOn(hostId, query)} draggable={false} onClick={go}>
      {children}
    </a>
  );
}

function Thread({ hostId, row }: { hostId: string; row: ThreadRow }): ReactNode {
  const { project, stage } = useWorkbench();
  const hasStage = useStore(project) !== undefined;
  const title = format.title(row.title);
  const params = { machine: hostId, thread: row.id };
  const read = (): void => stage.openTab({ kind: "extension", tabKind: THREAD_TAB, params, title });
  return (
    <li>
      <LinkTo hostId={hostId} thread={row.id}>
        <span className="cut grow">{title}</span>
        <span className="machine-fact caption" data-status={row.status}>
          {STATUSES[row.status] ?? format.when(row.updatedAt)}
        </span>
      </LinkTo>
      {hasStage && (
        <Button icon={PanelRight} label={`Open in a tab: ${title}`} tooltip="Open in a tab" onClick={read} />
      )}
    </li>
  );
}

function RemoteHostGroup({ remote }: { remote: RemoteHostInfo }): ReactNode {
  const { storage, navigation } = useWorkbench();
  const { id, name, problem, status } = remote;
  const key = `tau.machines.folded.${id}`;
  const [folded, setFolded] = useState(() => storage.get(key) !== null);
  const rows = useThreadsOn(id);
  const toggle = (): void => {
    storage.set(key, folded ? null : "yes");
    setFolded(!folded);
  };
  // What waits for the user comes first, however old it is.
  const waiting = rows?.filter((row) => row.status === "waiting") ?? [];
  const shown = [...new Set([...waiting, ...(rows ?? [])])].slice(0, SHOWN_THREADS);
  return (
    <section aria-label={name}>
      <button type="button" className="machine-line machine-head hstack" aria-expanded={!folded} onClick={toggle}>
        <Server />
        <span className="cut grow">{name}</span>
        {folded && waiting.length > 0 && status === "online" ? (
          <span className="machine-fact caption" data-status="waiting">
            Needs you
          </span>
        ) : (
          <RemoteHostStatusLabel remote={remote} />
        )}
        {folded ? <ChevronRight /> : <ChevronDown />}
      </button>
      {!folded && (
        <ul>
          {problem === undefined && shown.map((row) => <Thread key={row.id} hostId={id} row={row} />)}
          <li className="machine-more">
            {problem === undefined ? (
              <LinkTo hostId={id}>{rows?.length === 0 ? `No threads yet. Go to ${name}` : `Go to ${name}`}</LinkTo>
            ) : (
              <button
                type="button"
                className="machine-line hstack"
                onClick={() => navigation.openSettings("machines", id)}
              >
                See why
              </button>
            )}
          </li>
        </ul>
      )}
    </section>
  );
}

export default function RemoteHostList(): ReactNode {
  const { machine: shown, machines } = useWorkbench().whereabouts;
  const others = useWatched(machines)?.filter(({ id }) => id !== shown) ?? [];
  if (others.length === 0) return null;
  return (
    <nav className="machine-list" aria-label="Other machines">
      {others.map((remote) => (
        <RemoteHostGroup key={remote.id} remote={remote} />
      ))}
    </nav>
  );
}
