import type { ToolAction } from "../../../machines/protocol/transcript.ts";

const ACTIONS = new Map<string, ToolAction>([
  ["read", "read"],
  ["edit", "edit"],
  ["write", "write"],
  ["bash", "run"],
  ["powershell", "run"],
  ["grep", "search"],
  ["find", "search"],
  ["ls", "search"],
  ["tool_search", "search"],
]);

export function actionOf(tool: string): ToolAction {
  return ACTIONS.get(tool) ?? "other";
}
