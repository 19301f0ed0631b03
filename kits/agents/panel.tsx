import { Check, CircleAlert, CirclePause, CircleSlash, GitBranch, Hourglass, type LucideIcon } from "lucide-react";
import { MessageCircleQuestion, CircleStop, Network, Unplug } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { counted, threadAt } from "tau/kit";
import { Button, Callout, Empty, format, useLoaded } from "tau/kit/view";
import { Skeleton, Spinner } from "tau/kit/view";
import { useLock, useThreadWatch, useWatched, useWorkbench, type Workbench } from "tau/kit/view";
import type { StageOwner } from "../common/api.ts";
import { THREAD_TAB } from "../machines/protocol.ts";
import { Elapsed } from "../thread-rail/api.ts";
import { type AgentRow, agents, type AgentStatus, type Spent, treeOf } from "./protocol.ts";
import { runtimeRowsOf, type ShownRow } from "./runtime-agents.ts";

const STATUSES: Record<AgentStatus, { label: string; icon?: LucideIcon }> = {
  queued: { label: "Queued", icon: Hourglass },
  working: { label: "Working" },
  asking: { label: "Needs you", icon: MessageCircleQuestion },
  delegating: { label: "Waiting for sub-agents", icon: Hourglass },
  interrupted: { label: "Interrupted", icon: CirclePause },
  unreachable: { label: "Unreachable", icon: Unplug },
  stopping: { label: "Not stopped yet", icon: Unplug },
  done: { label: "Done", icon: Check },
  failed: { label: "Failed", icon: CircleAlert },
  stopped: { label: "Stopped", icon: CircleSlash },
};

/** Where a runtime names no price, the tokens say more than "$0". */
function formatSpent({ cost, tokens }: Spent): string {
  return cost > 0 ? format.cost(cost) : tokens > 0 ? `${format.count(tokens)} tokens` : "";
}

function open({ toast, stage, whereabouts }: Workbench, { id: thread, name: title, machine }: AgentRow): void {
  if (!machine) return stage.openTab({ kind: "thread", thread });
  const { current } = whereabouts.machines;
  if (current.status === "ready" && current.state.some(({ id }) => id === machine.id))
    stage.openTab({ kind: "extension", tabKind: THREAD_TAB, params: { machine: machine.id, thread }, title });
  else toast(`Its thread is on ${machine.name}, which this device has no access to.`);
}

function Agent({ row, runtime, below }: { row: ShownRow; runtime: string; below: ReactNode }): ReactNode {
  const workbench = useWorkbench();
  const { id, name, task, model, worktree, machine, branch, status, reason, since, elapsedMs, files } = row;
  const folder = branch ?? (worktree && format.folderName(worktree));
  const { label, icon: Icon } = STATUSES[status];
  return (
    <li>
      <div className="agent" data-status={status}>
        <button type="button" className="agent-open" onClick={() => open(workbench, row)}>
          <span className="agent-mark">{Icon ? <Icon /> : <Spinner />}</span>
          <span className="agent-line">
            <strong className="cut">{name}</strong>
            <span className="agent-status grow">{label}</span>
            <span className="quiet">{formatSpent(row)}</span>
            {status !== "interrupted" && (
              <span className="quiet">
                {since === undefined ? format.duration(elapsedMs) : <Elapsed since={since - elapsedMs} />}
              </span>
            )}
          </span>
          {(reason ?? task) && (
            <span className="agent-task cut" data-tooltip={reason}>
              {reason ?? task}
            </span>
          )}
          <span className="agent-line quiet">
            <span className="cut">
              {[
                runtime,
                model?.replace(/^[^/]*\//, ""),
                machine && `on ${machine.name}`,
                files && `${counted(files, "file")} changed`,
              ]
                .filter(Boolean)
                .join(" · ")}
            </span>
            {folder && (
              <span className="agent-folder cut">
                <GitBranch /> {folder}
              </span>
            )}
          </span>
        </button>
        {since !== undefined && (
          <Button
            icon={CircleStop}
            needs="write"
            label={`Stop ${name}`}
            onClick={({ currentTarget }) => {
              // This button disappears with the task.
              currentTarget.parentElement?.querySelector("button")?.focus();
              const { peer } = workbench;
              workbench.attempt(() =>
                files === undefined ? peer.ask(agents, "stop", { agent: id }) : peer.ask(threadAt(id), "stop", {}),
              );
            }}
          />
        )}
      </div>
      {below}
    </li>
  );
}

/** `rows` are depth first, and start with one of this level. */
function Level({ rows, labels }: { rows: readonly ShownRow[]; labels: ReadonlyMap<string, string> }): ReactNode {
  const starts = rows.flatMap(({ level }, at) => (level === rows[0]?.level ? [at] : []));
  return (
    <ul className="agent-level">
      {starts.map((start, at) => {
        const [row, ...below] = rows.slice(start, starts[at + 1]);
        const own = below.length > 0 && <Level rows={below} labels={labels} />;
        return row && <Agent key={row.id} row={row} runtime={labels.get(row.runtime) ?? row.runtime} below={own} />;
      })}
    </ul>
  );
}

function Definitions({ cwd }: { cwd: string }): ReactNode {
  const { value } = useLoaded(agents, "definitions", { cwd });
  if (!value || value.definitions.length + value.problems.length === 0) return null;
  return (
    <section className="agent-definitions stack" aria-label="Definitions">
      <h3>Definitions</h3>
      {value.definitions.map(({ name, description, path }) => (
        <p key={name} className="cut" data-tooltip={path}>
          <strong>{name}</strong> <span className="quiet">{description}</span>
        </p>
      ))}
      {value.problems.map((problem) => (
        <Callout key={problem} level="warning" title="An agent definition is invalid" text={problem} />
      ))}
    </section>
  );
}

function useTree(thread: string): { rows?: AgentRow[] | null; failure?: string; retry?: () => void } {
  const { peer } = useWorkbench();
  const [seen, setSeen] = useState<ReturnType<typeof useTree> & { thread?: string }>({});
  useEffect(() => {
    const watch = peer.watch(treeOf(thread));
    watch.subscribe(() => {
      const { current } = watch;
      if (current.status === "ready") setSeen({ thread, rows: current.state });
      if (current.status === "refused")
        setSeen({ thread, failure: current.refusal.message, retry: () => watch.retry() });
    });
    return () => watch.close();
  }, [peer, thread]);
  return seen.thread === thread ? seen : {};
}

export default function Panel({ thread, cwd }: StageOwner): ReactNode {
  const { rows: delegated, failure, retry } = useTree(thread);
  const info = useWatched(useThreadWatch(thread), (view) => view.info);
  const { host } = useWorkbench();
  const lock = useLock();
  const runtimes = useWatched(host, (info) => info.runtimes) ?? [];
  if (failure !== undefined)
    return (
      <Empty icon={CircleAlert} title="The agents cannot be shown">
        <p>{failure}</p>
        <Button onClick={retry}>Try again</Button>
      </Empty>
    );
  if (!delegated) return <Skeleton label="Loading the agents" />;
  const rows = [...delegated, ...(info ? runtimeRowsOf(info) : [])];
  const sum = (kind: keyof Spent): number => rows.reduce((total, row) => total + row[kind], 0);
  const facts = [
    `${rows.filter(({ since }) => since === undefined).length} of ${rows.length} ended`,
    formatSpent({ cost: sum("cost"), covered: sum("covered"), tokens: sum("tokens") }),
    sum("covered") > 0 && `${format.cost(sum("covered"))} covered by a subscription`,
  ];
  return (
    <section className="agents vstack" aria-label="Agent tree">
      {rows.length === 0 ? (
        <Empty icon={Network} title="No sub-agents yet">
          <p>Ask the agent to split its work, as in “Have Codex and Claude Code each review this change.”</p>
        </Empty>
      ) : (
        <>
          <p className="agents-total quiet">{facts.filter(Boolean).join(" · ")}</p>
          <Level rows={rows} labels={new Map(runtimes.map(({ id, label }) => [id, label]))} />
        </>
      )}
      {!lock && <Definitions cwd={cwd} />}
    </section>
  );
}
