import { GitBranch, PencilLine, SendHorizontal } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { counted } from "tau/kit";
import { format, Later, ProjectMark, Region, useStore, useWatched, useWorkbench } from "tau/kit/view";
import type { ThreadRow } from "../common/api.ts";
import type { ThreadEntry } from "./arrange.ts";
import { type FolderSummary, rowFacts } from "./protocol.ts";
import { rail } from "./rail.ts";
import { Elapsed, ThreadState } from "./thread-state.tsx";

/** A folder is measured again when a thread's work ends there, and not while it goes on. */
function useFolderSummary({ cwd, status, updatedAt, statuses = {} }: ThreadRow): FolderSummary | null | undefined {
  const { folders } = rail.current;
  const ended = Object.values(statuses).flatMap(({ state, at }) => (state === "passed" ? [at] : []));
  const since = status === "running" || status === "waiting" ? 0 : Math.max(updatedAt, ...ended);
  useEffect(() => folders.want(cwd, since), [folders, cwd, since]);
  return useStore(folders, (all) => all.get(cwd));
}

function DiffSize({ summary: { added, removed, base } }: { summary: FolderSummary }): ReactNode {
  const compared = base === undefined ? "not committed yet" : `compared with ${base}`;
  const label = `${counted(added, "line")} added and ${removed} removed, ${compared}`;
  return (
    <span className="thread-fact thread-diff hstack" role="img" aria-label={label} data-tooltip={label}>
      {added > 0 && <span data-sign="+">+{format.count(added)}</span>}
      {removed > 0 && <span data-sign="-">−{format.count(removed)}</span>}
    </span>
  );
}

export function ProjectFact({ path }: { path: string }): ReactNode {
  return (
    <span className="thread-fact thread-place hstack">
      <ProjectMark path={path} />
      <span className="cut">{format.folderName(path)}</span>
    </span>
  );
}

/** A row's second line. The time always shows. Where the other facts do not fit, the last ones give way first. */
export function RowFacts({ row, inGroup, until, ownsChanges }: ThreadEntry): ReactNode {
  const { drafts, outbox, host } = useWorkbench();
  const { id, cwd, project = cwd, updatedAt, startedAt, status } = row;
  const summary = useFolderSummary(row);
  const agent = useWatched(host, ({ runtimes }) => runtimes.find((runtime) => runtime.id === row.runtime)?.label);
  const hasDraft = useStore(drafts, () => drafts.of(id).text.trim() !== "");
  const hasUnsent = useStore(outbox, ({ prompts }) =>
    prompts.some(({ thread, late, refusal }) => thread === id && (late || refusal !== undefined)),
  );
  return (
    <>
      <span className="thread-facts-line">
        {hasUnsent && <SendHorizontal className="thread-row-unsent" role="img" aria-label="Has an unsent prompt" />}
        {hasDraft && <PencilLine className="thread-row-draft" role="img" aria-label="Has a draft" />}
        <ThreadState row={row} />
        <Later>
          <Region slot={rowFacts} props={{ thread: id }} />
        </Later>
        {ownsChanges && summary && summary.added + summary.removed > 0 && <DiffSize summary={summary} />}
        {!inGroup && <ProjectFact path={project} />}
        {summary?.branch === undefined ? (
          <span>{agent}</span>
        ) : (
          <span className="thread-fact thread-place hstack" data-tooltip={`Branch ${summary.branch}`}>
            <GitBranch />
            <span className="cut">{summary.branch}</span>
          </span>
        )}
      </span>
      <span className="thread-row-when">
        {until !== undefined ? (
          `until ${format.moment(until)}`
        ) : status === "running" && startedAt !== undefined ? (
          <Elapsed since={startedAt} />
        ) : (
          format.when(updatedAt)
        )}
      </span>
    </>
  );
}
