import type { ReactNode } from "react";
import { Refusal } from "tau/kit";
import { useWorkbench, type Workbench } from "tau/kit/view";
import { Dialog, Field, Form } from "tau/kit/widgets";
import { useKitSettings } from "../common/api.ts";
import { DEFAULT_LIMITS } from "../triggers/protocol.ts";
import { goalIn, goalOptions, type GoalOptions, goals, KIT, parseGoal } from "./protocol.ts";

function attachToDraft({ drafts }: Workbench, thread: string, goal: GoalOptions, text = drafts.of(thread).text): void {
  drafts.change(thread, { text, kitOptions: { ...drafts.of(thread).kitOptions, ...goalOptions(goal) } });
}

/** A thread with nothing typed is checked at once. Otherwise the goal goes with the draft's prompt. */
async function setGoal(workbench: Workbench, thread: string, goal: GoalOptions): Promise<void> {
  const { info, draft } = workbench.composers.of(thread);
  if (!info || draft.text.trim() !== "") return attachToDraft(workbench, thread, goal);
  await workbench.peer.ask(goals, "start", { thread, ...goal });
}

function GoalDialog({ thread }: { thread: string }): ReactNode {
  const workbench = useWorkbench();
  const { cwd, draft, info } = workbench.composers.of(thread);
  const settings = useKitSettings(cwd);
  const [check, rounds] = [settings?.[`${KIT}/check`], settings?.[`${KIT}/rounds`]];
  const set = goalIn(draft.kitOptions);
  const submit = async (typed: (name: string) => string): Promise<void> => {
    if (typed("check") === "") throw new Refusal("invalid", "Type the command that must succeed.");
    await setGoal(workbench, thread, parseGoal(typed("check"), typed("rounds") || undefined));
    workbench.overlay.close();
    workbench.composers.focus();
  };
  return (
    <Dialog title="Work until a check passes">
      <Form verb={info && draft.text.trim() === "" ? "Check now" : "Add to the prompt"} submit={submit}>
        <p className="quiet">Tau runs the check after each turn, and hands a failure's output back to the agent.</p>
        <Field
          name="check"
          label="Check"
          className="goal-command"
          autoCapitalize="off"
          placeholder="npm test"
          defaultValue={set?.check || (typeof check === "string" ? check : "")}
        />
        <Field
          name="rounds"
          label="Maximum rounds"
          inputMode="numeric"
          placeholder={String(typeof rounds === "number" ? rounds : DEFAULT_LIMITS.rounds)}
          defaultValue={set?.rounds}
        />
      </Form>
    </Dialog>
  );
}

/** `/until CHECK`. Any further lines are a prompt, which is sent with that goal. */
export async function until(workbench: Workbench, text: string | undefined): Promise<void> {
  const { composers, overlay, route } = workbench;
  const thread = route.current.id;
  if (text === undefined) return overlay.set(<GoalDialog thread={thread} />);
  const [check = "", ...lines] = text.split("\n");
  const goal = parseGoal(check.trim());
  if (lines.length === 0) return setGoal(workbench, thread, goal);
  attachToDraft(workbench, thread, goal, lines.join("\n").trim());
  await composers.sendDraft(composers.of(thread), false);
}
