import { Box, Eye, FilePen, type LucideIcon, Shield, ShieldOff, ShieldQuestion } from "lucide-react";
import { type AccessLevel, type Contribution, threadAt } from "tau/kit";
import { commands, composerControls, type ComposerState, format, ranked, type Workbench } from "tau/kit/view";

const LEVELS: Record<AccessLevel, { icon: LucideIcon; detail: string }> = {
  default: { icon: Shield, detail: "The agent's own rules. Pi never asks." },
  "read-only": { icon: Eye, detail: "It may look, and change nothing." },
  ask: { icon: ShieldQuestion, detail: "You approve commands and edits." },
  edits: { icon: FilePen, detail: "It edits the project's files. You approve commands." },
  sandbox: { icon: Box, detail: "It works without asking, inside limits that the system enforces." },
  full: { icon: ShieldOff, detail: "Every tool runs without asking." },
};

/** A thread uses the level from its next tool call. If a queued prompt carries another, the next prompt carries this. */
async function choose(
  { peer, drafts, composers }: Workbench,
  { id, draft, info }: ComposerState,
  access: AccessLevel,
): Promise<void> {
  if (draft.fresh) return drafts.change(id, { access });
  if (!info) throw new Error("The thread's access can be changed once the thread has started.");
  await peer.ask(threadAt(id), "set-access", { access });
  drafts.change(id, { access: undefined });
  if (composers.of(id).access !== access) drafts.change(id, { access });
}

function choicesFor(workbench: Workbench, composer: ComposerState) {
  return (Object.keys(LEVELS) as AccessLevel[]).map((access) => ({
    id: access,
    label: format.ACCESS_LABELS[access],
    checked: access === composer.access,
    run: () => choose(workbench, composer, access),
  }));
}

/** Shown in the row unless it is the default, so that the reason for a refused tool is easy to see. */
const control = (placement: "row" | "menu"): Contribution =>
  composerControls.of({
    id: `access-${placement}`,
    placement,
    describe: (workbench, composer) =>
      (composer.access === "default") === (placement === "menu")
        ? {
            name: "Access",
            label: format.ACCESS_LABELS[composer.access],
            ...LEVELS[composer.access],
            entries: choicesFor(workbench, composer),
            inForce: placement === "row",
          }
        : undefined,
  });

export default [
  control("row"),
  control("menu"),
  commands.of({
    id: "access.set",
    title: "Set access…",
    group: "Thread",
    icon: Shield,
    slash: "access",
    takesText: true,
    run(workbench, level = "") {
      const choice = choicesFor(workbench, workbench.composers.onScreen).find(({ id }) => id === level.toLowerCase());
      if (!choice) throw new Error(`/access takes one of ${Object.keys(LEVELS).join(", ")}.`);
      return choice.run();
    },
    menu: {
      title: "Access",
      rows: (workbench, query) =>
        ranked(
          choicesFor(workbench, workbench.composers.onScreen).map((choice) => ({
            ...choice,
            detail: LEVELS[choice.id].detail,
            current: choice.checked,
          })),
          query,
        ),
    },
  }),
] satisfies Contribution[];
