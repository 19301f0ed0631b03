import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution, Transcript } from "tau/kit";
import {
  Button,
  commands,
  Markdown,
  toolCards,
  useStore,
  useThreadWatch,
  useWatched,
  useWorkbench,
} from "tau/kit/view";
import { PLAN_MODE, PLAN_TOOL } from "./protocol.ts";

type Call = Extract<Transcript.Item, { kind: "tool" }>;

function planOf({ input }: Call): string | undefined {
  try {
    const { plan } = JSON.parse(input) as { plan?: unknown };
    return typeof plan === "string" ? plan : undefined;
  } catch {
    // The input was cut short.
    return undefined;
  }
}

function Plan({ call, thread, readOnly }: { call: Call; thread: string; readOnly: boolean }): ReactNode {
  const { drafts, outbox, composers } = useWorkbench();
  const isAnswered = useStore(outbox).prompts.some((prompt) => prompt.thread === thread);
  const isOpen = useWatched(useThreadWatch(thread), ({ items, info, queue }) => {
    const last = items.findLast((item) => item.kind === "user" || (item.kind === "tool" && item.name === PLAN_TOOL));
    return last?.id === call.id && info.phase === undefined && queue.every(({ state }) => state === "held");
  });
  const approve = (): void => {
    composers.sendPrompt(thread, { text: "The plan is approved. Carry it out.", mode: "default" });
    composers.focus();
  };
  const revise = (): void => {
    drafts.change(thread, { mode: PLAN_MODE, text: drafts.of(thread).text || "Revise the plan: " });
    composers.focus();
  };
  return (
    <div className="plan-card stack" role="group" aria-label="Plan">
      <p className="plan-head hstack">
        <ListChecks /> Plan
      </p>
      {call.status === "failed" ? <p className="plan-failure">{call.text}</p> : <Markdown text={planOf(call) ?? ""} />}
      {isOpen && !isAnswered && !readOnly && call.status === "done" && (
        <div className="plan-actions">
          <Button needs="write" onClick={revise}>
            Revise
          </Button>
          <Button needs="write" look="primary" onClick={approve}>
            Approve and start
          </Button>
        </div>
      )}
    </div>
  );
}

export default [
  toolCards.of({
    tool: PLAN_TOOL,
    View: ({ calls, ...place }) => calls.map((call) => <Plan key={call.id} call={call} {...place} />),
  }),
  commands.of({
    id: "plan.toggle",
    title: "Enter or leave plan mode",
    group: "Thread",
    icon: ListChecks,
    slash: "plan",
    takesText: true,
    async run({ composers, drafts, toast }, task) {
      const { id, mode, info } = composers.onScreen;
      if (task !== undefined) {
        drafts.change(id, { mode: PLAN_MODE, text: task });
        return composers.sendDraft(composers.onScreen, false);
      }
      drafts.change(id, { mode: mode === PLAN_MODE ? "default" : PLAN_MODE });
      if (info?.phase) toast("The new mode applies from your next prompt. The current turn is not affected.");
    },
  }),
] satisfies Contribution[];
