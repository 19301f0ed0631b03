import { Bell } from "lucide-react";
import type { Contribution } from "tau/kit";
import { deferred, settingsPages } from "tau/kit/view";
import { notifier } from "./notifier.ts";

export default [
  notifier.effect,
  settingsPages.of({
    id: "notifications",
    group: "workbench",
    forReaders: true,
    title: "Notifications",
    icon: Bell,
    keywords: "alerts badge sound chime permission push phone",
    View: deferred(() => import("./page.tsx")),
  }),
] satisfies Contribution[];
