// What Review's commands do.
import { messageOf } from "tau/kit";
import { projectOnScreen, reviseWork, toast, type Workbench } from "tau/kit/view";
import { modelToAsk, push as pushFrom } from "./actions.ts";
import { keptOn } from "./kept.ts";
import { review } from "./protocol.ts";
import { LIKELY_SECRET } from "./secrets.ts";

export { openReview as open } from "./scope.ts";

export const push = (workbench: Workbench): Promise<void> => pushFrom(workbench, projectOnScreen(workbench) ?? "");

/** With `now`, it commits under a suggested message, and shows the dialog only where someone has to look. */
export async function commit(workbench: Workbench, text?: string): Promise<void> {
  const { peer, overlay } = workbench;
  const { messages } = keptOn(workbench);
  const [cwd, model] = [projectOnScreen(workbench) ?? "", modelToAsk(workbench)];
  const [plan, { hasCommits, branch, underway }] = await Promise.all([
    peer.ask(review, "commit-plan", { cwd }),
    peer.ask(review, "standing", { cwd }),
  ]);
  const offer = async (refusal?: string): Promise<void> => {
    const { CommitDialog } = await import("./commit-dialog.tsx");
    const current = refusal === undefined ? plan : await peer.ask(review, "commit-plan", { cwd });
    overlay.set(<CommitDialog cwd={cwd} plan={current} refusal={refusal} tried={reviseWork} />);
  };
  const isRoutine = hasCommits && branch !== undefined && underway === undefined && !messages.current.get(cwd);
  if (text !== "now" || !isRoutine || (plan.all && plan.paths.some((path) => LIKELY_SECRET.test(path)))) return offer();
  // The dialog asks again, and says why there is none.
  const message = await peer.ask(review, "suggest", { cwd, model }).catch(() => undefined);
  if (!message) return offer();

  try {
    const made = await peer.ask(review, "commit", { cwd, message, plan });
    const undo = async (): Promise<void> => {
      await peer.ask(review, "undo-commit", { cwd, commit: made, unstage: plan.all });
      // Kept, so that the next click shows it for mending.
      messages.put(cwd, message);
      reviseWork();
    };
    toast(`Committed ${made}: ${message.split("\n")[0]}`, { action: { label: "Undo", run: undo } });
  } catch (error) {
    messages.put(cwd, message);
    await offer(messageOf(error));
  }
  reviseWork();
}
