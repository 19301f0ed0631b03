import { BadgeCheck } from "lucide-react";
import type { Contribution } from "tau/kit";
import { deferred, releaseDates, settingsPages } from "tau/kit/view";

export default [
  settingsPages.of({
    id: "model-catalog",
    within: "models",
    needs: "write",
    title: "Model catalog",
    icon: BadgeCheck,
    keywords: "signed address key revision refresh dates",
    View: deferred(() => import("./page.tsx")),
  }),
  releaseDates.of("kit/tau.model-catalog/dates"),
] satisfies Contribution[];
