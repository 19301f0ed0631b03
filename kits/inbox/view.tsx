import { Inbox } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, deferred, pages, sidebarSections, useStore } from "tau/kit/view";
import { openNext } from "./actions.ts";
import { inboxCount, PAGE } from "./entries.ts";
import { follower } from "./follow.ts";

const Section = deferred(() => import("./section.tsx"));

export default [
  follower.effect,
  pages.of({
    id: PAGE,
    title: "Inbox",
    icon: Inbox,
    command: "inbox.next",
    count: inboxCount,
    View: deferred(() => import("./page.tsx")),
  }),
  sidebarSections.of({ id: "The inbox", View: () => useStore(inboxCount) > 0 && <Section /> }),
  commands.of({
    id: "inbox.next",
    needs: "read",
    title: "Go to the next item in the inbox",
    group: "Inbox",
    icon: Inbox,
    keys: ["alt+a"],
    run: openNext,
  }),
] satisfies Contribution[];
