import { Network } from "lucide-react";
import { toolCards } from "tau/kit/view";
import type { ToolName } from "./tools.ts";

const VERBS: Record<ToolName, [string, string, string]> = {
  spawn: ["Start a sub-agent", "Starting a sub-agent", "Started a sub-agent"],
  message: ["Message a sub-agent", "Messaging a sub-agent", "Messaged a sub-agent"],
  wait: ["Wait for sub-agents", "Waiting for sub-agents", "Waited for sub-agents"],
  list: ["List sub-agents", "Listing sub-agents", "Listed sub-agents"],
  stop: ["Stop a sub-agent", "Stopping a sub-agent", "Stopped a sub-agent"],
};

const ownLabels = Object.entries(VERBS).map(([tool, verbs]) =>
  toolCards.of({
    tool: `agent_${tool}`,
    icon: Network,
    verbs,
    subject: ({ name, names, runtime }) => (Array.isArray(names) ? names.join(", ") : (name ?? runtime)),
  }),
);

/** The tools with which Codex and Claude Code run sub-agents of their own. */
const RUNTIME_TOOLS: Record<string, ToolName> = {
  Agent: "spawn",
  spawn_agent: "spawn",
  send_input: "message",
  followup_task: "message",
  list_agents: "list",
  close_agent: "stop",
  interrupt_agent: "stop",
};

export const labels = [
  ...ownLabels,
  ...Object.entries(RUNTIME_TOOLS).map(([tool, like]) => toolCards.of({ tool, icon: Network, verbs: VERBS[like] })),
];
