// Claude Code's task tools as changes to the to-do list. A call counts once its result has come.
import * as z from "zod/mini";
import type { AgentEvent } from "../acp/host-api.ts";

const STATUS = { pending: "pending", in_progress: "active", completed: "done" } as const;

const status = z.enum(["pending", "in_progress", "completed"]);
const written = z.object({ todos: z.array(z.object({ content: z.string(), status })) });
const created = z.object({ task: z.object({ id: z.string(), subject: z.string() }) });
const listed = z.object({ tasks: z.array(z.object({ id: z.string(), subject: z.string(), status })) });
const succeeded = z.object({ success: z.literal(true) });
const updated = z.object({
  taskId: z.string(),
  subject: z.optional(z.string()),
  status: z.optional(z.union([status, z.literal("deleted")])),
});

export const isTodoTool = (name: string): boolean => /^(TodoWrite|Task(Create|Update|List))$/.test(name);

export function todoEventOf(tool: string, input: unknown, result: unknown): AgentEvent | undefined {
  if (tool === "TodoWrite") {
    const todos = written.safeParse(input).data?.todos;
    return todos && { type: "todos", todos: todos.map((one) => ({ text: one.content, status: STATUS[one.status] })) };
  }
  if (tool === "TaskList") {
    const tasks = listed.safeParse(result).data?.tasks;
    const todos = tasks?.map((task) => ({ id: task.id, text: task.subject, status: STATUS[task.status] }));
    return todos && { type: "todos", todos };
  }
  if (tool === "TaskCreate") {
    const task = created.safeParse(result).data?.task;
    return task && { type: "todo", id: task.id, text: task.subject, status: "pending" };
  }
  const change = updated.safeParse(input).data;
  if (!change || !succeeded.safeParse(result).success) return undefined;
  const next = change.status === "deleted" ? "removed" : change.status && STATUS[change.status];
  return { type: "todo", id: change.taskId, text: change.subject, status: next };
}

/** What a row says of a call to one of these tools. */
export function todoSubjectOf(input: unknown): string | undefined {
  const todos = written.safeParse(input).data?.todos;
  if (todos) return `${todos.filter((one) => one.status === "completed").length} of ${todos.length} done`;
  const change = updated.safeParse(input).data;
  if (change) return [`#${change.taskId}`, change.subject, change.status?.replace("_", " ")].filter(Boolean).join(" ");
  return z.object({ subject: z.string() }).safeParse(input).data?.subject;
}
