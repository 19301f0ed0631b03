import type { Progress, Todo, TodoEvent } from "../protocol/todos.ts";
import { clip } from "../protocol/transcript.ts";

const MAX_TODOS = 200;
const MAX_TODO_LENGTH = 500;

function changed(todos: readonly Todo[], event: TodoEvent): readonly Todo[] {
  if (event.type === "todos") return event.todos;
  const index = todos.findIndex(({ id }) => id === event.id);
  const known = todos[index];
  if (event.status === "removed") return todos.filter((entry) => entry !== known);
  const { id, text = known?.text ?? `Task ${id}`, status = known?.status ?? "pending" } = event;
  return known ? todos.with(index, { id, text, status }) : [...todos, { id, text, status }];
}

/** Returns the to-do list after an event. A list that is too long keeps its last entries. */
export function foldTodos(todos: readonly Todo[], event: TodoEvent): Todo[] {
  return changed(todos, event)
    .slice(-MAX_TODOS)
    .map((entry) => ({ ...entry, text: clip(entry.text, MAX_TODO_LENGTH) }));
}

export function progressOf(todos: readonly Todo[] = []): Progress | undefined {
  const total = todos.filter(({ status }) => status !== "cancelled").length;
  return total > 0 ? { done: todos.filter(({ status }) => status === "done").length, total } : undefined;
}
