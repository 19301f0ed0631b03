import { Network } from "lucide-react";
import { toolLabels } from "tau/kit/view";
import type { ToolName } from "./tools.ts";

const VERBS: Record<ToolName, [string, string, string]> = {
  spawn: ["Start a sub-agent", "Starting a sub-agent", "Started a sub-agent"],
  message: ["Message a sub-agent", "Messaging a sub-agent", "Messaged a sub-agent"],
  wait: ["Wait for sub-agents", "Waiting for sub-agents", "Waited for sub-agents"],
  list: ["List sub-agents", "Listing sub-agents", "Listed sub-agents"],
  stop: ["Stop a sub-agent", "Stopping a sub-agent", "Stopped a sub-agent"],
};

export const labels = Object.entries(VERBS).map(([tool, verbs]) =>
  toolLabels.of({
    tool: `agent_${tool}`,
    icon: Network,
    verbs,
    subject: ({ name, names, runtime }) => (Array.isArray(names) ? names.join(", ") : (name ?? runtime)),
  }),
);
