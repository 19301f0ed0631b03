// What kits report about a thread besides its turns, such as a check that runs or a merge that failed.
import * as z from "zod/mini";

const text = (length: number) => z.string().check(z.overwrite((given) => given.slice(0, length).toWellFormed()));

export const statusName = z.string().check(z.regex(/^[a-z][\w.-]{0,63}$/i, "not a status's name"));

export const kitStatus = z.object({
  /** While a status is `running`, the thread's work is not over. One that is `watching` keeps nobody waiting. */
  state: z.enum(["running", "watching", "passed", "failed"]),
  /** A few words for the thread's row. */
  label: text(100),
  /** One sentence for the inbox and the CLI. */
  detail: z.optional(text(2000)),
  /** Puts the thread in the inbox. */
  reason: z.optional(z.enum(["check", "conflict", "review", "failed"])),
  /** The host removes it when the thread's next turn starts. */
  untilNextTurn: z.optional(z.boolean()),
});
/** What a kit reports about a thread. The host stores it, and shows it in the thread's row. */
export type KitStatus = z.infer<typeof kitStatus>;

/** By name. `at` is when the status last changed. */
export const statuses = z.record(z.string(), z.extend(kitStatus, { at: z.number(), kit: z.string() }));
export type Statuses = z.infer<typeof statuses>;

/** A kit that is off shows nothing, except that the work that it had begun has ended. */
export function shownStatuses(stored: Statuses, isOn: (kit: string) => boolean): Statuses {
  const shown = Object.entries(stored).flatMap(([name, status]): [string, Statuses[string]][] => {
    if (isOn(status.kit)) return [[name, status]];
    const detail = `"${status.label}" cannot go on, because the extension ${status.kit} is off or has stopped.`;
    return status.state === "running" ? [[name, { ...status, state: "failed", reason: "failed", detail }]] : [];
  });
  return Object.fromEntries(shown);
}
