// A definition's `tools` and `disallowedTools`, in Claude Code's names or Pi's, applied to the calls of any runtime.
import * as z from "zod/mini";
import type { AccessLevel } from "../access/protocol.ts";
import type { Call } from "../common/host-api.ts";

/** Without `allowed`, every tool that is not denied is allowed. */
export const toolLimit = z.object({ allowed: z.optional(z.array(z.string())), denied: z.array(z.string()) });
export type ToolLimit = z.infer<typeof toolLimit>;

const SYNONYMS = new Map(
  Object.entries({
    find: "glob",
    ls: "glob",
    notebookread: "read",
    multiedit: "edit",
    powershell: "bash",
    task: "agent",
    tool_search: "toolsearch",
  }),
);
const NAMES_BY_ACTION = { read: "read", search: "grep", edit: "edit", write: "write", run: "bash", other: undefined };
/** These have an action in common with another tool, but are listed by their own names. */
const OWN_NAMES = ["glob", "agent", "websearch", "toolsearch", "notebookedit"];
const READING = ["read", "grep", "glob", "websearch", "todowrite", "agent"];

/** `Bash(git diff:*)` names the tool Bash. */
function canonical(tool: string): string {
  const name = tool.replace(/\(.*/s, "").trim().toLowerCase();
  return SYNONYMS.get(name) ?? name.replaceAll("-", "_");
}

function onlyReads(tool: string): boolean {
  return READING.includes(canonical(tool)) || canonical(tool).startsWith("agent_");
}

/** Nobody is asked before a read, so a pattern such as `Read(docs/**)` could not be kept to. It allows nothing. */
function usable(allowed: readonly string[]): string[] {
  return allowed.filter((entry) => !entry.includes("(") || !onlyReads(entry));
}

/** `mcp__docs` and `mcp__docs__*` both name every tool of that server. */
function covers(entry: string, name: string): boolean {
  const listed = canonical(entry);
  if (listed.endsWith("*")) return name.startsWith(listed.slice(0, -1));
  if (listed === "agent" && name.startsWith("agent_")) return true;
  return name === listed || (listed.startsWith("mcp__") && name.startsWith(`${listed}__`));
}

function permits({ allowed, denied }: ToolLimit, call: Pick<Call, "name" | "action">): boolean {
  const name = canonical(call.name);
  const names = [
    name,
    (!OWN_NAMES.includes(name) && !name.startsWith("agent_") && NAMES_BY_ACTION[call.action]) || name,
  ];
  const isIn = (list: readonly string[]): boolean => list.some((entry) => names.some((own) => covers(entry, own)));
  if (isIn(denied)) return false;
  // Agents reach MCP tools through these two, and each call that they make is checked by itself.
  const leadsToMcp =
    name === "toolsearch" || (name === "codemode" && allowed?.some((entry) => entry.startsWith("mcp__")));
  return !allowed || leadsToMcp || isIn(usable(allowed));
}

/** Returns the reason to refuse a call, if one of the limits forbids it. */
export function refusalOf(limits: readonly ToolLimit[], call: Pick<Call, "name" | "action">): string | undefined {
  const broken = limits.find((limit) => !permits(limit, call));
  if (!broken) return undefined;
  const others = broken.allowed ? ` It allows: ${usable(broken.allowed).join(", ") || "no tool"}.` : "";
  return `Your agent definition does not allow ${call.name}, so it was not run.${others}`;
}

/**
 * The most access that keeps an agent within its limits. Where Tau cannot check a limit itself, the user is asked
 * before each call that may change something.
 */
export function ceilingUnder(limits: readonly ToolLimit[], gateSeesEveryCall: boolean): AccessLevel {
  if (limits.some(({ allowed }) => allowed?.every(onlyReads))) return "read-only";
  const hasPattern = limits.some(({ allowed }) => allowed?.some((entry) => entry.includes("(")));
  return hasPattern || (limits.length > 0 && !gateSeesEveryCall) ? "ask" : "full";
}
