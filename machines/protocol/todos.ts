import * as z from "zod/mini";

const todoStatus = z.enum(["pending", "active", "done", "cancelled"]);

/** `id` is needed only by a program that changes one entry at a time. */
export const todo = z.object({ id: z.optional(z.string()), text: z.string(), status: todoStatus });
/** One entry of an agent's to-do list. */
export type Todo = z.infer<typeof todo>;

export const todoEvents = [
  /** Replaces the to-do list. */
  z.object({ type: z.literal("todos"), todos: z.array(todo) }),
  /** Adds the entry with this id to the to-do list, or changes it. */
  z.object({
    type: z.literal("todo"),
    id: z.string(),
    text: z.optional(z.string()),
    status: z.optional(z.union([todoStatus, z.literal("removed")])),
  }),
] as const;
export type TodoEvent = z.infer<(typeof todoEvents)[number]>;

/** How much of a to-do list is done. Cancelled entries do not count. */
export const progress = z.object({ done: z.int(), total: z.int() });
export type Progress = z.infer<typeof progress>;
