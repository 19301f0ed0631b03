import { ArrowUpFromLine, ChevronDown, GitCommitHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import {
  attempt,
  Button,
  commands,
  IconButton,
  Menu,
  type MenuEntry,
  runCommand,
  Spinner,
  useSlot,
  useWorkbench,
  type Workbench,
} from "tau/kit/view";
import type { Checkout } from "./protocol.ts";
import "./git-action.css";

/** The commands of other kits that take a branch's work on its way. */
const SHIPPING = ["review.open", "review.commit", "review.push", "requests.open", "requests.visit"];

const STEPS = {
  commit: {
    command: "review.commit",
    verb: "Commit",
    Icon: GitCommitHorizontal,
    about: "Commit with a suggested message",
  },
  push: { command: "review.push", verb: "Push", Icon: ArrowUpFromLine, about: "Push the branch" },
};

export function shippingEntries(workbench: Workbench): MenuEntry[] {
  return SHIPPING.flatMap((wanted) => workbench.registry.read(commands).find(({ id }) => id === wanted) ?? [])
    .filter(({ available }) => available?.(workbench) !== false)
    .map(({ id, title }) => ({ label: title, run: () => runCommand(workbench, id) }));
}

/** The next step for the checkout's work in one click, and the others in a menu. */
export function GitAction({ checkout: { changed, unpushed } }: { checkout: Checkout }): ReactNode {
  const workbench = useWorkbench();
  const [busy, setBusy] = useState(false);
  const { command, verb, Icon, about } = changed > 0 ? STEPS.commit : STEPS.push;
  const step = useSlot(commands).find(({ id }) => id === command);
  if (!step || (changed === 0 && !unpushed)) return null;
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
        onClick={() => busy || attempt(run)}
      >
        {busy ? <Spinner /> : <Icon />}
        <span className="git-verb">{verb}</span>
      </Button>
      <Menu align="end" entries={() => shippingEntries(workbench)}>
        <IconButton icon={ChevronDown} label="More Git actions" />
      </Menu>
    </span>
  );
}
