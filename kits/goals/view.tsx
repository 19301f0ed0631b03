import { Target } from "lucide-react";
import type { Contribution } from "tau/kit";
import { aboveComposer, commands, deferred, settingsPages } from "tau/kit/view";
import { inboxReasons } from "../inbox/api.ts";

const GoalCard = deferred(() => import("./card.tsx"));
const DraftGoal = deferred(() => import("./draft-goal.tsx"));

export default [
  aboveComposer.of({
    id: "Goal",
    View: ({ composer: { id, info, draft } }) => (
      <>
        {info?.statuses?.check && <GoalCard key={id} info={info} />}
        {draft.kitOptions && <DraftGoal thread={id} kitOptions={draft.kitOptions} />}
      </>
    ),
  }),
  commands.of({
    id: "goals.until",
    title: "Work until a check passes…",
    group: "Thread",
    icon: Target,
    slash: "until",
    takesText: true,
    run: async (workbench, text) => (await import("./until.tsx")).until(workbench, text),
  }),
  inboxReasons.of({ status: "check", icon: Target, Actions: deferred(() => import("./try-again.tsx")) }),
  settingsPages.of({
    id: "goals",
    group: "workbench",
    within: "workspace",
    needs: "write",
    title: "Goals",
    icon: Target,
    scope: "project",
    keywords: "until check tests default rounds loop limit",
    rows: () => [
      { id: "check", label: "Default check" },
      { id: "rounds", label: "Rounds of a goal" },
      { id: "minutes", label: "Time limit of a goal" },
      { id: "dollars", label: "Cost limit of a goal" },
    ],
    View: deferred(() => import("./page.tsx")),
  }),
] satisfies Contribution[];
