// What Claude Code may do, and what it asks of the user.
import type { CanUseTool, HookCallback, PermissionResult } from "@anthropic-ai/claude-agent-sdk";
import { Approval, Patch } from "tau/kit";
import * as z from "zod/mini";
import { type Asked, askOrRemember, secretsAtStake, toolSubject, verbForWriting } from "../access/api.ts";
import type { AgentHost } from "../acp/host-api.ts";
import { askToPick } from "../questionnaires/api.ts";
import { actionOf, TAU_TOOLS } from "./blocks.ts";

/** These touch nothing outside the conversation. A sub-agent's own calls are checked one by one. */
const HARMLESS = /^(AskUserQuestion|(Enter|Exit)PlanMode|TodoWrite|Task(Create|Get|List|Update|Output)|Skill)$/;

// Strict, so that a card never leaves out an argument.
const command = z.strictObject({
  command: z.string(),
  description: z.optional(z.string()),
  timeout: z.optional(z.number()),
});
const written = z.strictObject({ file_path: z.string(), content: z.string() });
const edited = z.strictObject({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.optional(z.boolean()),
});
const questionnaire = z.object({
  questions: z.array(
    z.object({
      question: z.string(),
      multiSelect: z.optional(z.boolean()),
      options: z.array(z.object({ label: z.string(), description: z.optional(z.string()) })),
    }),
  ),
});

/** The folder that Claude Code's shell is in, which lasts from one command to the next. A process drives one program. */
let shellFolder: string | undefined;

function cardFor(tool: string, input: unknown, cwd: string, why?: string): ReturnType<typeof Approval.card> {
  const run = tool === "Bash" && command.safeParse(input).data;
  if (run) return Approval.card("Run this command?", "code", [run.command], why);
  const write = tool === "Write" && written.safeParse(input).data;
  if (write)
    return Approval.card(
      `${verbForWriting(write.file_path, cwd)} ${write.file_path}?`,
      "diff",
      Patch.signed("+", write.content),
      why,
    );
  const edit = tool === "Edit" && edited.safeParse(input).data;
  if (!edit) return Approval.card(`Use ${tool}?`, "code", [JSON.stringify(input, null, 2)], why);
  const title = `Edit ${edit.file_path}${edit.replace_all ? " (all occurrences)" : ""}?`;
  return Approval.card(
    title,
    "diff",
    [...Patch.signed("-", edit.old_string), ...Patch.signed("+", edit.new_string)],
    why,
  );
}

function subjectOf(tool: string, input: Record<string, unknown>): Asked["subject"] {
  const run = tool === "Bash" && command.safeParse(input).data;
  if (run) return { kind: "command", command: run.command, cwd: shellFolder };
  const action = actionOf(tool);
  if (action !== "edit" && action !== "write") return toolSubject(tool, input);
  const path = input.file_path ?? input.notebook_path;
  return typeof path === "string" ? { kind: "edits", paths: [path] } : undefined;
}

async function askUser(host: AgentHost, input: Record<string, unknown>): Promise<PermissionResult> {
  const answers: [string, string][] = [];
  for (const { question: title, options, multiSelect: multiple } of questionnaire.parse(input).questions) {
    const given = await askToPick(host.ask, { title, options, multiple });
    if (!given) return { behavior: "deny", message: "The user did not answer." };
    answers.push([title, given.join(multiple ? ", " : "\n")]);
  }
  return { behavior: "allow", updatedInput: { ...input, answers: Object.fromEntries(answers) } };
}

/** Runs before each call, whatever the user's rules allow. It can only refuse a call, or have it asked about. */
export function checkingCalls(host: AgentHost): HookCallback {
  return async (input) => {
    if (input.hook_event_name !== "PreToolUse") return {};
    const { tool_name: name, tool_input: given, mcp_server: server } = input;
    // The host checks its own tools as they are called.
    if (HARMLESS.test(name) || (name.startsWith(TAU_TOOLS) && server?.name === "tau")) return {};
    shellFolder = input.cwd;
    // A sub-agent's calls come here too, so starting one changes nothing, unless it is to work somewhere else.
    const onlyDelegates = /^(Agent|Task)$/.test(name) && !Object.hasOwn(Object(given) as object, "isolation");
    const action = onlyDelegates && host.launch.thread?.access === "read-only" ? "read" : actionOf(name);
    const refusal = await host.gate({ name, action, input: JSON.stringify(given) });
    const access = host.launch.thread?.access;
    const reads = action === "read" || action === "search";
    const asks = reads
      ? await secretsAtStake(host, { name, action, input: given })
      : access === "ask" || access === "edits";
    if (refusal === undefined && !asks) return {};
    const permissionDecision = refusal === undefined ? "ask" : "deny";
    return {
      hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason: refusal },
    };
  };
}

/** An agent's definition can ask for a worktree. With this hook, Claude Code makes none itself. */
export const refusingWorktree: HookCallback = () =>
  Promise.reject(new Error("This thread is read-only, so no worktree was created."));

export function askingUser(main: AgentHost): CanUseTool {
  return async (tool, input, { decisionReason, blockedPath, mcpServer, agentID }) => {
    const host = agentID === undefined ? main : main.subAgent(agentID);
    if (tool === "AskUserQuestion") return askUser(host, input);
    if (tool.startsWith(TAU_TOOLS) && mcpServer?.name === "tau") return { behavior: "allow", updatedInput: input };
    const plan =
      tool === "ExitPlanMode" &&
      Approval.card("Implement this plan?", "code", [typeof input.plan === "string" ? input.plan : ""]);
    // The gate has passed the call, and the sandbox confines it.
    if (!plan && host.launch.thread?.sandbox) return { behavior: "allow", updatedInput: input };
    const why = blockedPath ? `It accesses ${blockedPath}.` : decisionReason;
    // Full access grants approvals, but a plan is the user's to accept.
    const asked = plan
      ? { card: { ...plan, approval: false } }
      : ((await secretsAtStake(host, { name: tool, action: actionOf(tool), input })) ?? {
          card: cardFor(tool, input, host.launch.cwd, why),
          subject: subjectOf(tool, input),
        });
    const message = await askOrRemember(host, asked);
    if (message !== undefined) return { behavior: "deny", message };
    if (plan) host.report({ type: "mode", mode: "default" });
    return { behavior: "allow", updatedInput: input };
  };
}
