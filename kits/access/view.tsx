import { Box, Eye, FilePen, type LucideIcon, Shield, ShieldOff, ShieldQuestion } from "lucide-react";
import { type Contribution, threadAt } from "tau/kit";
import { commands, composerControls, deferred, format, ranked, settingsPages, type Workbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { AccessLevel, LEVEL_DETAILS } from "./protocol.ts";

const ICONS: Record<AccessLevel, LucideIcon> = {
  "read-only": Eye,
  ask: ShieldQuestion,
  edits: FilePen,
  sandbox: Box,
  default: Shield,
  full: ShieldOff,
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

/** Pi has no rules of its own, so its default is shown as what it is. */
const shownLevel = ({ access, runtime }: ComposerState): AccessLevel =>
  access === "default" && runtime === "pi" ? "full" : access;

function labelOf({ host: { current } }: Workbench, { runtime }: ComposerState, access: AccessLevel): string {
  const agent = current.status === "ready" ? current.state.runtimes.find(({ id }) => id === runtime) : undefined;
  return access === "default" && agent ? `${agent.label}'s rules` : format.ACCESS_LABELS[access];
}

function choicesFor(workbench: Workbench, composer: ComposerState) {
  return (Object.keys(LEVEL_DETAILS) as AccessLevel[])
    .filter((access) => access !== "default" || composer.runtime !== "pi")
    .map((access) => ({
      id: access,
      label: labelOf(workbench, composer, access),
      checked: access === shownLevel(composer),
      run: () => choose(workbench, composer, access),
    }));
}

export default [
  composerControls.of({
    id: "access",
    placement: "row",
    describe: (workbench, composer) =>
      composer.loading
        ? undefined
        : {
            name: "Access",
            label: labelOf(workbench, composer, shownLevel(composer)),
            icon: ICONS[shownLevel(composer)],
            entries: choicesFor(workbench, composer),
            inForce: true,
          },
  }),
  settingsPages.of({
    id: "access",
    group: "agents",
    order: -20,
    title: "Access",
    icon: Shield,
    needs: "write",
    keywords: "approvals rules permissions allow default level secrets",
    View: deferred(() => import("./page.tsx")),
  }),
  commands.of({
    id: "access.set",
    title: "Set access…",
    group: "Thread",
    icon: Shield,
    slash: "access",
    takesText: true,
    run(workbench, level = "") {
      const access = AccessLevel.safeParse(level.toLowerCase()).data;
      if (!access) throw new Error(`/access takes one of ${AccessLevel.options.join(", ")}.`);
      return choose(workbench, workbench.composers.onScreen, access);
    },
    menu: {
      title: "Access",
      rows: (workbench, query) =>
        ranked(
          choicesFor(workbench, workbench.composers.onScreen).map((choice) => ({
            ...choice,
            detail: LEVEL_DETAILS[choice.id],
            current: choice.checked,
          })),
          query,
        ),
    },
  }),
] satisfies Contribution[];
