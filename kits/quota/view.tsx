import { Gauge } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, deferred, format, runtimeCardRows } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { usageSections } from "../usage/protocol.ts";
import { levelOf, percentUsed } from "./limits.ts";
import { reported, useAccounts } from "./state.ts";

function Warning({ composer: { runtime, info } }: { composer: ComposerState }): ReactNode {
  const account = useAccounts().find((candidate) => candidate.runtime === runtime);
  const fullest = account?.limits.toSorted((a, b) => b.used - a.used)[0];
  // The transcript of a limited thread already says so.
  if (!fullest || !levelOf(fullest) || info?.status === "limited") return null;
  return (
    <p className="quota-warning" role="status" data-level={levelOf(fullest)}>
      <Gauge />
      <span>
        {account.label}: {fullest.label} {fullest.used >= 1 ? "reached" : `${percentUsed(fullest)}% used`}.
        {fullest.resetsAt !== undefined && ` Resets ${format.moment(fullest.resetsAt)}.`}
      </span>
    </p>
  );
}

const meters = () => import("./meters.tsx");

export default [
  reported.effect,
  aboveComposer.of({ id: "Quota", View: Warning }),
  runtimeCardRows.of({
    id: "Quota",
    place: "picker",
    View: deferred(async () => ({ default: (await meters()).RuntimeMeters })),
  }),
  usageSections.of({ id: "Quota", View: deferred(async () => ({ default: (await meters()).AllMeters })) }),
] satisfies Contribution[];
