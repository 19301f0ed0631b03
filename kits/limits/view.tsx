import { Hourglass } from "lucide-react";
import type { ReactNode } from "react";
import type { Contribution } from "tau/kit";
import { aboveComposer, deferred, settingsPages } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { inboxReasons } from "../inbox/api.ts";
import { STATUS, successorIn } from "./protocol.ts";

const HandedOver = deferred(() => import("./handed-over.tsx"));

function AboveComposer({ composer: { id, info } }: { composer: ComposerState }): ReactNode {
  const status = info?.statuses?.[STATUS];
  const successor = successorIn(status?.detail);
  return status && successor && <HandedOver thread={id} status={status} successor={successor} />;
}

export default [
  aboveComposer.of({ id: "fallback", View: AboveComposer }),
  inboxReasons.of({ status: STATUS, icon: Hourglass }),
  settingsPages.of({
    id: "limits",
    group: "agents",
    within: "models",
    title: "Usage limits",
    icon: Hourglass,
    scope: "both",
    keywords: "fallback rate limit quota reset resume unattended",
    View: deferred(() => import("./page.tsx")),
  }),
] satisfies Contribution[];
