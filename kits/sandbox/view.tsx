import { ShieldOff } from "lucide-react";
import type { Contribution } from "tau/kit";
import { deferred, toolCards, turnFooters } from "tau/kit/view";
import { OUTSIDE_TOOL } from "./protocol.ts";

export default [
  turnFooters.of({ id: "Blocked by the sandbox", View: deferred(() => import("./blocked.tsx")) }),
  toolCards.of({
    tool: OUTSIDE_TOOL,
    icon: ShieldOff,
    verbs: ["Run outside the sandbox", "Running outside the sandbox", "Ran outside the sandbox"],
    subject: ({ command }) => command,
  }),
] satisfies Contribution[];
