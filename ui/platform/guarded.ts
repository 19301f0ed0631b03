import type { Contribution } from "../../machines/kit/slot.ts";
import { modelBadges } from "../models/slots.ts";
import { commands, composerControls, threadActions, userKeymap } from "../slots.ts";

/** The functions that core calls while it draws its own views, where no error boundary could tell which kit threw. */
const CALLED_DURING_RENDER = new Map<object, string>([
  [commands, "available"],
  [threadActions, "available"],
  [composerControls, "describe"],
  [userKeymap, "read"],
]);

/** Wraps a contribution so that such an error goes to `threw`, and the call returns nothing. */
export function guarded(contribution: Contribution, threw: (error: unknown) => void): Contribution {
  const { slot, value } = contribution;
  const guard =
    (call: unknown) =>
    (...args: unknown[]): unknown => {
      try {
        return (call as (...args: unknown[]) => unknown).apply(value, args);
      } catch (error) {
        threw(error);
        return undefined;
      }
    };
  if (slot === modelBadges) return { ...contribution, value: guard(value) };
  const key = CALLED_DURING_RENDER.get(slot);
  if (key === undefined) return contribution;
  const members = value as Record<string, unknown>;
  if (key === "available" && members[key] === undefined) return contribution;
  return { ...contribution, value: { ...members, [key]: guard(members[key]) } };
}
