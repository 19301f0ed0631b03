// What another kit's host part needs to start a long-running command for an agent.
export { agentCommand, checkLimits, followsOwnRules } from "./agent-command.ts";
