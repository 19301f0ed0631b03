import { CalendarClock } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, pages } from "tau/kit/view";
import { inboxReasons } from "../inbox/api.ts";
import { STATUS } from "./protocol.ts";

const Actions = deferred(async () => ({ default: (await import("./page.tsx")).InboxActions }));

export default [
  pages.of({
    id: "schedules",
    title: "Schedules",
    icon: CalendarClock,
    command: "schedules.show",
    View: deferred(() => import("./page.tsx")),
  }),
  commands.of({
    id: "schedules.show",
    title: "Show the schedules",
    group: "Workbench",
    icon: CalendarClock,
    run: ({ navigation }) => navigation.openPage("schedules"),
  }),
  inboxReasons.of({ status: STATUS, icon: CalendarClock, Actions }),
] satisfies Contribution[];
