import { Globe } from "lucide-react";
import { toolCards } from "tau/kit/view";
import type { TOOLS } from "./tools.ts";

const VERBS: Record<keyof typeof TOOLS, [string, string, string]> = {
  open: ["Open", "Opening", "Opened"],
  snapshot: ["Read the page", "Reading the page", "Read the page"],
  screenshot: ["Take a screenshot", "Taking a screenshot", "Took a screenshot"],
  click: ["Click", "Clicking", "Clicked"],
  type: ["Type into", "Typing into", "Typed into"],
  press: ["Press", "Pressing", "Pressed"],
  scroll: ["Scroll the page", "Scrolling the page", "Scrolled the page"],
  evaluate: ["Run in the page", "Running in the page", "Ran in the page"],
  wait: ["Wait for the page", "Waiting for the page", "Waited for the page"],
  console: ["Read the page's console", "Reading the page's console", "Read the page's console"],
};

export const labels = Object.entries(VERBS).map(([tool, verbs]) =>
  toolCards.of({
    tool: `preview_${tool}`,
    icon: Globe,
    verbs,
    subject: ({ url, target, key, script, text }) => url ?? target ?? key ?? script ?? text,
  }),
);
