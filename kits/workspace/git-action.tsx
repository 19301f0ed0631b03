import { ArrowUpFromLine, ChevronDown, GitCommitHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, commands, Menu, Spinner, useSlot, useWorkbench } from "tau/kit/view";
import { publishEntries } from "./actions.tsx";
import "./git-action.css";

const STEPS = {
  commit: {
    command: "review.commit",
    verb: "Commit",
    Icon: GitCommitHorizontal,
    about: "Commit now with a generated message",
  },
  push: { command: "review.push", verb: "Push", Icon: ArrowUpFromLine, about: "Push the branch" },
};

/** The next step for the checkout's work in one click, and the others in a menu. */
export default function GitAction({ next }: { next: keyof typeof STEPS }): ReactNode {
  const workbench = useWorkbench();
  const [busy, setBusy] = useState(false);
  const { command, verb, Icon, about } = STEPS[next];
  const step = useSlot(commands).find(({ id }) => id === command);
  if (!step) return null;
  const run = async (): Promise<void> => {
    setBusy(true);
    await Promise.try(() => step.run?.(workbench, "now")).finally(() => setBusy(false));
  };
  return (
    <span className="git-action">
      <Button
        look="ghost"
        aria-label={`${verb} now`}
        aria-disabled={busy}
        data-tooltip={about}
        onClick={() => busy || workbench.attempt(run)}
      >
        {busy ? <Spinner /> : <Icon />}
        {verb}
      </Button>
      <Menu align="end" entries={() => publishEntries(workbench)}>
        <Button icon={ChevronDown} label="More Git actions" />
      </Menu>
    </span>
  );
}
