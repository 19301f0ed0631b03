import { Sparkles } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useState } from "react";
import { messageOf } from "tau/kit";
import {
  Button,
  MiddleTruncate,
  reviseWork,
  Spinner,
  useLoaded,
  useStore,
  useWorkbench,
  type Workbench,
} from "tau/kit/view";
import { Dialog, Failure } from "tau/kit/widgets";
import { modelToAsk } from "./actions.ts";
import { stateOf } from "./kept.ts";
import { type CommitPlan, review } from "./protocol.ts";

const MAX_LISTED = 200;

function summaryOf({ all, paths: { length } }: CommitPlan): string {
  const files = length === 1 ? "file" : "files";
  if (all) return `Nothing is staged, so all changes will be committed: ${length} ${files}.`;
  return length === 0
    ? "This commit completes the merge and changes no files."
    : `The staged changes will be committed: ${length} ${files}.`;
}

interface CommitDialogProps {
  cwd: string;
  plan: CommitPlan;
  /** Why a try without the dialog has failed. */
  refusal?: string;
  /** Called after each attempt, since a hook may change files even when it refuses. */
  tried: () => unknown;
  /** Called once the dialog has closed after a commit, unless the user had hidden it. */
  committed?: () => void;
}

export function CommitDialog({ cwd, plan: first, refusal, tried, committed }: CommitDialogProps): ReactNode {
  const workbench = useWorkbench();
  const { peer, overlay } = workbench;
  const { messages } = stateOf(workbench);
  const typed = useStore(messages, (all) => all.get(cwd));
  const [plan, setPlan] = useState(first);
  const [attempt, setAttempt] = useState<{ refusal?: string } | undefined>(
    refusal === undefined ? undefined : { refusal },
  );
  const [asked, setAsked] = useState(typed ? 0 : 1);
  const suggestion = useLoaded(
    useCallback(
      () => (asked > 0 ? peer.ask(review, "suggest", { cwd, model: modelToAsk(workbench) }) : undefined),
      [workbench, peer, cwd, asked],
    ),
  );
  // What the user types always wins. A suggestion that was never touched is not kept for the next commit.
  const message = typed ?? suggestion.value ?? "";
  const committing = attempt !== undefined && attempt.refusal === undefined;
  const dropIfEmptied = useEffectEvent(() => typed === "" && messages.put(cwd, undefined));
  useEffect(() => () => void dropIfEmptied(), []);

  const commit = async (): Promise<void> => {
    if (committing || !message.trim()) return;
    const shown = overlay.current;
    messages.put(cwd, message);
    setAttempt({});
    try {
      workbench.toast(`Committed ${await peer.ask(review, "commit", { cwd, message, plan })}`);
      messages.put(cwd, undefined);
      reviseWork();
      if (overlay.current === shown) {
        overlay.set(undefined);
        committed?.();
      }
    } catch (error) {
      setPlan(await workbench.asOneCommand(() => peer.ask(review, "commit-plan", { cwd })).catch(() => plan));
      setAttempt({ refusal: messageOf(error) });
      if (overlay.current !== shown) Failure.toast(workbench, "Nothing was committed", messageOf(error));
    }
    tried();
  };
  const suggestAgain = (): void => {
    if (typed)
      workbench.toast("Replaced your message", { action: { label: "Undo", run: () => messages.put(cwd, typed) } });
    messages.put(cwd, undefined);
    setAsked(asked + 1);
  };
  const suggesting = asked > 0 && suggestion.loading;
  return (
    <Dialog title="Commit">
      <p>{summaryOf(plan)}</p>
      {plan.paths.length > 0 && (
        <ul className="review-committed" aria-label="Files to commit" tabIndex={0}>
          {plan.paths.slice(0, MAX_LISTED).map((path) => (
            <li key={path}>
              <MiddleTruncate text={path} />
            </li>
          ))}
          {plan.paths.length > MAX_LISTED && <li>and {plan.paths.length - MAX_LISTED} more</li>}
        </ul>
      )}
      <textarea
        className="field review-message"
        aria-label="Commit message"
        placeholder={suggesting ? "Suggesting a message…" : "Describe what changed and why"}
        readOnly={committing}
        value={message}
        onChange={({ target }) => messages.put(cwd, target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
          event.preventDefault();
          void commit();
        }}
      />
      {asked > 0 && !suggesting && !suggestion.value && (
        <p className="review-status" role="status">
          No message was suggested. {suggestion.error ?? "Suggestions need a model that is set up in Pi."}
        </p>
      )}
      <Failure title="Nothing was committed" text={attempt?.refusal} />
      <div className="dialog-actions">
        <Button
          look="ghost"
          className="review-suggest"
          icon={Sparkles}
          disabled={suggesting || committing}
          onClick={suggestAgain}
        >
          Suggest
        </Button>
        <Button onClick={() => overlay.set(undefined)}>{committing ? "Hide" : "Cancel"}</Button>
        <Button look="primary" disabled={!message.trim()} aria-disabled={committing} onClick={() => void commit()}>
          {committing && <Spinner />}
          {plan.all ? "Commit all" : "Commit"}
        </Button>
      </div>
    </Dialog>
  );
}

export async function offerCommit(
  workbench: Workbench,
  cwd: string,
  after: Pick<CommitDialogProps, "tried" | "committed">,
): Promise<void> {
  const plan = await workbench.asOneCommand(() => workbench.peer.ask(review, "commit-plan", { cwd }));
  workbench.overlay.set(<CommitDialog cwd={cwd} plan={plan} {...after} />);
}
