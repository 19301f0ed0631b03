import { PlaneLanding } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, commands, deferred, panels, threadActions, type Workbench } from "tau/kit/view";
import type { ComposerState, ThreadRow } from "../common/api.ts";
import { inboxReasons } from "../inbox/api.ts";

// The protocol is left out of the page's first load, so its name for the status is repeated here.
const STATUS = "landing";

const LandDialog = deferred(() => import("./land-dialog.tsx"));
const Card = deferred(() => import("./card.tsx"));

const canLand = ({ project, statuses }: ThreadRow): boolean =>
  project !== undefined && statuses?.[STATUS]?.state !== "running";
const land = ({ overlay }: Workbench, rows: readonly ThreadRow[]): void => overlay.set(<LandDialog rows={rows} />);

function CardOfThread({ composer: { info } }: { composer: ComposerState }): ReactNode {
  return info?.statuses?.[STATUS] && <Card thread={info.id} />;
}

export default [
  commands.of({
    id: "landing.land",
    title: "Land this worktree…",
    group: "Project",
    icon: PlaneLanding,
    available: ({ composers: { onScreen } }) => onScreen.info !== undefined && canLand(onScreen.info),
    run: (workbench) => land(workbench, [workbench.composers.onScreen.info ?? []].flat()),
  }),
  threadActions.of({
    id: "landing.land",
    title: "Land…",
    icon: PlaneLanding,
    available: (_, row) => canLand(row),
    run: (workbench, row) => land(workbench, [row]),
    runOnSeveral: land,
  }),
  panels.of({
    id: "landing",
    title: "Landing queue",
    icon: PlaneLanding,
    narrow: true,
    View: deferred(() => import("./panel.tsx")),
  }),
  aboveComposer.of({ id: "landing", needs: "write", View: CardOfThread }),
  inboxReasons.of({
    status: STATUS,
    icon: PlaneLanding,
    Actions: deferred(async () => ({ default: (await import("./actions.tsx")).ActionsOfThread })),
  }),
] satisfies Contribution[];
