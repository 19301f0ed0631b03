import { counted, messageOf } from "tau/kit";
import { format, reviseWork, type Workbench } from "tau/kit/view";
import { modelToAsk, push as pushFrom } from "./actions.ts";
import { stateOf } from "./kept.ts";
import { isRoutine } from "./one-click.ts";
import { review } from "./protocol.ts";

export { openReview as open } from "./scope.ts";

export const push = (workbench: Workbench): Promise<void> =>
  pushFrom(workbench, workbench.navigation.folderOnScreen ?? "");

/** Its files may be half written, and change under the message that is suggested for them. */
function isAgentAt({ list, composers }: Workbench, cwd: string): boolean {
  const { current } = list;
  const rows = current.status === "ready" ? current.state.rows : [];
  return [...rows, composers.onScreen.info].some(
    (row) =>
      row !== undefined &&
      [row.cwd, ...(row.addedFolders ?? [])].includes(cwd) &&
      (row.status === "running" || row.status === "waiting"),
  );
}

/** With `now`, it commits under a suggested message, and shows the dialog only where someone has to look. */
export async function commit(workbench: Workbench, text?: string): Promise<void> {
  const { peer, overlay, route } = workbench;
  const { messages } = stateOf(workbench);
  const [thread, cwd, model] = [route.current.id, workbench.navigation.folderOnScreen ?? "", modelToAsk(workbench)];
  const [plan, standing] = await workbench.asOneCommand(() =>
    Promise.all([peer.ask(review, "commit-plan", { cwd }), peer.ask(review, "standing", { cwd })]),
  );
  const offer = async (refusal?: string, current = plan): Promise<void> => {
    const { CommitDialog } = await import("./commit-dialog.tsx");
    const show = (): void =>
      overlay.set(<CommitDialog cwd={cwd} plan={current} refusal={refusal} tried={reviseWork} />);
    if (route.current.id === thread && !overlay.current) return show();
    // Over another thread, the dialog would seem to belong to that thread, and send the diff to its model.
    const run = (): void => {
      workbench.navigation.openThread(thread);
      show();
    };
    workbench.toast(`Nothing was committed in ${format.folderName(cwd)}.`, {
      level: "warning",
      action: { label: "Show", run },
    });
  };
  const canContinue = (): boolean => !messages.current.get(cwd) && !isAgentAt(workbench, cwd);
  if (text !== "now" || !isRoutine(plan, standing) || !canContinue()) return offer();
  // The dialog asks again, and says why there is none.
  const message = await workbench
    .asOneCommand(() => peer.ask(review, "suggest", { cwd, model }))
    .catch(() => undefined);
  if (!message || !canContinue()) return offer();

  try {
    const made = await peer.ask(review, "commit", { cwd, message, plan });
    const undo = async (): Promise<void> => {
      await peer.ask(review, "undo-commit", { cwd, commit: made, unstage: plan.all });
      // The message is kept, so that the next click shows it for editing.
      messages.put(cwd, message);
      reviseWork();
    };
    const taken = counted(plan.paths.length, plan.all ? "file" : "staged file");
    workbench.toast(`Committed ${taken} as ${made}: ${message.split("\n")[0]}`, {
      action: { label: "Undo", run: undo },
    });
  } catch (error) {
    messages.put(cwd, message);
    await offer(
      messageOf(error),
      await workbench.asOneCommand(() => peer.ask(review, "commit-plan", { cwd })).catch(() => plan),
    );
  }
  reviseWork();
}
