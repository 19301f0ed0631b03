import { CircleAlert, GitBranch } from "lucide-react";
import { type ReactNode, useState } from "react";
import { counted } from "tau/kit";
import { format, Skeleton, useLoaded, useWorkbench } from "tau/kit/view";
import { Dialog, Failure, Field, Form } from "tau/kit/widgets";
import type { ThreadRow } from "../common/api.ts";
import { useSubmission } from "../workspace/api.ts";
import { landings, MAX_CHECK_LENGTH, type Preview } from "./protocol.ts";

function describePart(
  { project, branch, base, commits, uncommitted }: Preview["parts"][number],
  isNamed: boolean,
): string {
  const work = [commits > 0 && counted(commits, "commit"), uncommitted > 0 && counted(uncommitted, "uncommitted file")];
  const where = `${isNamed ? `${format.folderName(project)}: ` : ""}${branch} into ${base}`;
  return `${where} · ${work.filter(Boolean).join(" and ") || "no new commits"}`;
}

export default function LandDialog({ rows }: { rows: readonly ThreadRow[] }): ReactNode {
  const { peer, overlay } = useWorkbench();
  const { busy, problem, submit } = useSubmission();
  const [typed, setTyped] = useState("");
  const {
    value: previews = [],
    error,
    loading,
  } = useLoaded(landings, "preview", { threads: rows.map(({ id }) => id) });
  const threads = rows.filter((_, at) => previews[at] && previews[at].refusal === undefined).map(({ id }) => id);
  const parts = previews.flatMap((preview) => preview.parts);
  const [usual, ...others] = new Set(parts.map(({ check }) => check));
  const check = typed.trim() || undefined;
  const isUnchecked = check === undefined && parts.some((part) => part.check === undefined);
  const land = async (): Promise<string> => {
    await peer.ask(landings, "land", { threads, check });
    return `${counted(threads.length, "thread")} ${threads.length === 1 ? "is" : "are"} queued to land.`;
  };
  return (
    <Dialog title={rows.length === 1 ? "Land this worktree" : `Land ${rows.length} worktrees`}>
      <Form submit={() => submit(land)}>
        <p>
          Tau merges into the base branch only if your check passes. The agent is asked to fix a conflict or a failed
          check.
        </p>
        {loading && <Skeleton label="Looking at the worktrees" lines={2} />}
        <ul className="landing-list">
          {previews.map((preview, at) => (
            <li key={rows[at]?.id} data-stage={preview.refusal && "left-out"}>
              {preview.refusal ? <CircleAlert /> : <GitBranch />}
              <div className="landing-words">
                <span className="cut">{format.title(rows[at]?.title ?? "")}</span>
                {preview.refusal && <span className="caption">{preview.refusal}</span>}
                {preview.parts.map((part) => (
                  <span key={part.root} className="caption">
                    {describePart(part, preview.parts.length > 1)}
                  </span>
                ))}
              </div>
            </li>
          ))}
        </ul>
        {parts.some(({ uncommitted }) => uncommitted > 0) && (
          <p className="caption">Uncommitted files are committed first, with the thread's title as the message.</p>
        )}
        <Field
          label="Check"
          maxLength={MAX_CHECK_LENGTH}
          placeholder={others.length > 0 ? "Each thread's own check" : (usual ?? "A command, such as npm test")}
          value={typed}
          onChange={setTyped}
        />
        <Failure title="Nothing was queued" text={problem ?? error} />
        <Dialog.Actions
          verb={isUnchecked ? "Land without a check" : "Land"}
          onCancel={overlay.close}
          disabled={threads.length === 0}
          aria-disabled={busy}
        />
      </Form>
    </Dialog>
  );
}
