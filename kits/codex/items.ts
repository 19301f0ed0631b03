// Codex's items as Tau's events, the same while they happen and when a conversation is imported.
import { Approval } from "tau/kit";
import { unknownEvent } from "tau/kit/agent";
import { type AgentEvent, describeChange } from "../acp/host-api.ts";
import { IGNORED_ITEMS } from "./ignored.ts";
import type { Change, Item } from "./wire.ts";

const STATUS = {
  inProgress: "running",
  completed: "done",
  failed: "failed",
  declined: "failed",
  interrupted: "failed",
} as const;

const ACTIVITY_TOOLS = { started: "spawn_agent", interacted: "send_message", interrupted: "interrupt_agent" } as const;

/** A sub-agent's own name, from a path such as `/root/reviewer`. */
export const nameIn = (agentPath: string): string => agentPath.slice(agentPath.lastIndexOf("/") + 1);

const textIn = (parts: readonly { text?: string }[]): string => parts.flatMap(({ text }) => text ?? []).join("\n");

export function changeOf({ kind, diff }: Change): ReturnType<typeof describeChange> {
  if (kind.type === "update") return describeChange(diff.replace(/\n\nMoved to: .*$/, ""));
  return kind.type === "add"
    ? describeChange({ before: "", after: diff })
    : describeChange({ before: diff, after: "" });
}

/** The command as the model wrote it, without the shell that Codex puts around it. */
export function commandOf({ command, commandActions }: Extract<Item, { type: "commandExecution" }>): string {
  const [, quoted, bare] = /^\S*\/(?:ba|z)?sh -l?c (?:'([^']*)'|([\w./-]+))$/.exec(command) ?? [];
  const [only, ...others] = commandActions;
  return (
    quoted ?? bare ?? (only && "type" in only && only.type === "unknown" && !others.length ? only.command : command)
  );
}

export function eventsOf(item: Item, ended: boolean): AgentEvent[] {
  const { id } = item;
  const tool = { type: "tool", call: id, status: ended ? "done" : "running" } as const;
  switch (item.type) {
    case "agentMessage":
    case "plan":
      return ended ? [{ type: "said", id, kind: "assistant", text: item.text }] : [];
    case "reasoning": {
      const text = (item.summary.length > 0 ? item.summary : item.content).join("\n\n");
      return ended ? [{ type: "said", id, kind: "thinking", text }] : [];
    }
    case "commandExecution": {
      const subject = commandOf(item);
      const output = item.status === "declined" ? Approval.DENIALS.unattributed : (item.aggregatedOutput ?? undefined);
      const input = JSON.stringify({ command: item.command });
      return [{ ...tool, name: "shell", action: "run", subject, input, output, status: STATUS[item.status] }];
    }
    case "fileChange":
      return item.changes.map((change, index) => ({
        ...tool,
        call: `${id}/${index}`,
        name: "apply_patch",
        action: change.kind.type === "add" ? "write" : "edit",
        subject: change.kind.move_path ?? change.path,
        input: JSON.stringify({ path: change.path, ...change.kind }),
        status: STATUS[item.status],
        output: item.status === "declined" ? Approval.DENIALS.unattributed : undefined,
        diff: ended ? changeOf(change).diff : undefined,
      }));
    case "mcpToolCall": {
      const content = item.result?.content ?? [];
      return [
        {
          ...tool,
          name: item.server === "tau" ? item.tool : `${item.server}.${item.tool}`,
          input: JSON.stringify(item.arguments),
          status: STATUS[item.status],
          output: item.error?.message ?? textIn(content),
          images: content.flatMap(({ type, data, mimeType: mime }) =>
            type === "image" && data && mime ? { mime, data } : [],
          ),
        },
      ];
    }
    case "dynamicToolCall": {
      const [input, output] = [JSON.stringify(item.arguments), textIn(item.contentItems ?? [])];
      return [{ ...tool, name: item.tool, input, output, status: STATUS[item.status] }];
    }
    case "functionCallOutput":
      return [
        { ...tool, name: item.name, output: typeof item.output === "string" ? item.output : textIn(item.output) },
      ];
    case "collabAgentToolCall": {
      const name = item.tool.replaceAll(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
      const output = Object.values(item.agentsStates ?? {}).flatMap(({ message }) => message ?? []);
      return [{ ...tool, name, subject: item.prompt ?? "", output: output.join("\n\n"), status: STATUS[item.status] }];
    }
    case "subAgentActivity": {
      const subject = nameIn(item.agentPath);
      if (item.kind !== "completed") return [{ ...tool, name: ACTIVITY_TOOLS[item.kind], subject }];
      return ended ? [{ type: "notice", level: "info", text: `The sub-agent ${subject} has finished.` }] : [];
    }
    case "imageGeneration": {
      const { revisedPrompt, result, savedPath, failure, status } = item;
      const hasFailed = Boolean(failure) || status === "failed";
      const why = failure?.type === "usageLimitExceeded" ? "The limit for images has been reached." : undefined;
      return [
        {
          ...tool,
          ...(ended && hasFailed && { status: "failed" }),
          name: "generate_image",
          subject: revisedPrompt ?? "",
          output: why ?? (savedPath && `Saved as ${savedPath}`),
          images: result ? [{ mime: "image/png", data: result }] : [],
        },
      ];
    }
    case "sleep":
      return [{ ...tool, name: "sleep", subject: `${item.durationMs / 1000} s` }];
    case "hookPrompt":
      return ended
        ? [{ type: "notice", level: "info", text: "A hook has prompted the agent.", detail: textIn(item.fragments) }]
        : [];
    case "webSearch":
      return [{ ...tool, name: "web_search", action: "search", subject: item.query }];
    case "imageView":
      return [{ ...tool, name: "view_image", action: "read", subject: item.path }];
    case "contextCompaction":
      return [
        { type: "activity", activity: ended ? undefined : "Compacting the conversation" },
        ...(ended ? [{ type: "notice", level: "info", text: "The conversation was compacted." } as const] : []),
      ];
    default:
      return ended && !IGNORED_ITEMS.has(item.type) ? [unknownEvent(item.type, item)] : [];
  }
}
