import { Approval } from "tau/kit";
import * as z from "zod/mini";
import type { AgentEvent, AgentHost } from "./host-api.ts";

type Todo = Extract<AgentEvent, { type: "todos" }>["todos"][number];

const STATUSES = new Map<unknown, Todo["status"]>([
  ["in_progress", "active"],
  ["completed", "done"],
  ["cancelled", "cancelled"],
]);

export function todoOf({ id, content, status }: { id?: string; content: string; status?: string }): Todo {
  return { id, text: content, status: STATUSES.get(status) ?? "pending" };
}

const todoInput = z.object({ todos: z.array(z.object({ content: z.string(), status: z.string() })) });

/** OpenCode sends no plan. Its list is the input of its tool `todowrite`. */
export function todosIn(input: unknown): Todo[] | undefined {
  return todoInput.safeParse(input).data?.todos.map(todoOf);
}

export function planNotice(markdown: string): AgentEvent {
  return { type: "notice", level: "info", text: "The agent wrote a plan.", detail: markdown };
}

/** Keeps a plan in the transcript, and asks whether to carry it out. */
export async function askAboutPlan(host: AgentHost, markdown: string): Promise<boolean> {
  if (markdown) host.report(planNotice(markdown));
  const card = Approval.card("Implement this plan?", "code", [markdown || "The agent did not send the plan's text."]);
  // Full access grants approvals, but only the user can accept a plan.
  return (await host.ask({ ...card, approval: false })) === true;
}
