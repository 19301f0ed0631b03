// Pi has no to-do list of its own. Its example extension keeps the whole list in each result of the tool `todo`.
import * as z from "zod/mini";
import { foldTodos } from "../../../machines/host/todos.ts";
import type { Tally } from "../../../machines/host/usage.ts";
import { paced } from "../../system/paced.ts";
import { branchBackward } from "./entries.ts";

export const TODO_RESULT = Buffer.from('"toolName":"todo"');

const todoResult = z.object({
  toolName: z.literal("todo"),
  details: z.object({ todos: z.array(z.object({ text: z.string(), done: z.boolean() })) }),
});

/** Finds the list on the branch that ends at `mark`. It reads back no further than the `earlier` count did. */
export async function todosOf(path: string, mark: number, earlier?: Tally): Promise<Pick<Tally, "todos" | "todosAt">> {
  let todosAt: string | undefined;
  for await (const { entry } of paced(branchBackward(path, mark))) {
    todosAt ??= entry.id;
    if (entry.id === earlier?.todosAt) return { todos: earlier.todos, todosAt };
    const listed = entry.message?.role === "toolResult" && todoResult.safeParse(entry.message).data?.details.todos;
    if (!listed) continue;
    const todos = listed.map(({ text, done }) => ({ text, status: done ? ("done" as const) : ("pending" as const) }));
    return { todos: foldTodos([], { type: "todos", todos }), todosAt };
  }
  return { todosAt };
}
