// A change to a thread's queue. A prompt's text crosses the link once, however often the queue changes around it.
import * as z from "zod/mini";
import { type QueuedPrompt, queuedPrompt } from "./prompt.ts";

export const queuePatch = z.object({
  removed: z.array(z.string()),
  /** The prompts that are new, changed or moved, by their new index. Only a new one has its text. */
  placed: z.array(z.extend(queuedPrompt, { index: z.int(), text: z.optional(z.string()) })),
});
export type QueuePatch = z.infer<typeof queuePatch>;

/** An unchanged prompt must be the same object in both queues. Returns `undefined` if the queues are equal. */
export function diffQueue(before: readonly QueuedPrompt[], after: readonly QueuedPrompt[]): QueuePatch | undefined {
  const known = new Set(before.map(({ id }) => id));
  const remaining = new Set(after.map(({ id }) => id));
  const unchanged = new Set(after).intersection(new Set(before));
  const staying = before.filter((prompt) => unchanged.has(prompt));
  const placed: QueuePatch["placed"] = [];
  let next = 0;
  for (const [index, prompt] of after.entries()) {
    if (prompt === staying[next]) next++;
    else placed.push({ ...prompt, index, text: known.has(prompt.id) ? undefined : prompt.text });
  }
  const removed = [...known.difference(remaining)];
  return removed.length + placed.length > 0 ? { removed, placed } : undefined;
}

export function patchQueue(queue: readonly QueuedPrompt[], { removed, placed }: QueuePatch): QueuedPrompt[] {
  const texts = new Map(queue.map(({ id, text }) => [id, text]));
  const leaving = new Set([...removed, ...placed.map(({ id }) => id)]);
  const patched = queue.filter(({ id }) => !leaving.has(id));
  for (const { index, text, ...prompt } of placed)
    patched.splice(index, 0, { ...prompt, text: text ?? texts.get(prompt.id) ?? "" });
  return patched;
}
