import { Palette } from "lucide-react";
import type { Contribution } from "tau/kit";
import { deferred, settingsPages } from "tau/kit/view";
import { look, SCALES } from "./look.ts";

export default [
  look.effect,
  settingsPages.of({
    id: "appearance",
    within: "general",
    order: -1,
    forReaders: true,
    title: "Appearance",
    icon: Palette,
    keywords: "theme light dark colours font",
    adopts: ["theme"],
    View: deferred(() => import("./page.tsx")),
    rows: () => Object.entries(SCALES).map(([id, { label }]) => ({ id, label })),
  }),
] satisfies Contribution[];
