// Decides which of the files that changed during a turn are the agent's work. It reads nothing itself.
import * as z from "zod/mini";
import type { Change } from "./objects.ts";

export interface Span {
  readonly from: number;
  readonly to: number;
}

/** One moment at which a file changed. */
export interface ChangeTime {
  readonly path: string;
  readonly at: number;
  /** Only its folder's time is known, as for a file that was deleted or moved with its folder. It changed no later. */
  readonly byFolder?: boolean;
  /** It had not changed yet at this time. */
  readonly since?: number;
  readonly isDeletion?: boolean;
}

export interface TurnActivity {
  /** While one of the turn's commands ran, or a process that one of the thread's commands left running. */
  readonly commands: readonly Span[];
  /** While its edit tools ran, by the file that they named. */
  readonly edits: ReadonlyMap<string, readonly Span[]>;
  /** While the user typed in Tau's terminal, or a command started there ran. */
  readonly terminal: readonly Span[];
  /** The files that changed because somebody else moved the checkout to another commit. */
  readonly checkedOut: ReadonlySet<string>;
}

/** `edited` is certain and `inferred` is likely. Each of the others is a reason to leave a file as it is. */
export const origin = z.enum([
  "edited",
  "inferred",
  "checked-out",
  "terminal",
  "edited-later",
  "no-command",
  "between",
]);
export type Origin = z.infer<typeof origin>;

export const NO_COMMAND = "The turn ran no command, and none of its edits names this file.";

export const ORIGIN_FLAGS: Partial<Record<Origin, string>> = {
  "checked-out": "It came with a pull, merge or checkout that the agent did not run.",
  terminal: "It changed while you were using Tau's terminal.",
  "edited-later": "It was also changed by something other than the agent.",
  "no-command": NO_COMMAND,
  between: "It changed while the agent was not running a command.",
};

export const isWithinSpans = (spans: readonly Span[], at: number): boolean =>
  spans.some(({ from, to }) => from <= at && at <= to);

export function withoutSpans(spans: readonly Span[], gaps: readonly Span[]): Span[] {
  const cut = (rest: Span[], gap: Span): Span[] =>
    rest
      .flatMap(({ from, to }) => [
        { from, to: Math.min(to, gap.from) },
        { from: Math.max(from, gap.to), to },
      ])
      .filter(({ from, to }) => from < to);
  return gaps.filter(({ from, to }) => from < to).reduce(cut, [...spans]);
}

function originAt(sighting: ChangeTime, activity: TurnActivity, allEdits: readonly Span[]): Origin {
  const { path, at, byFolder, isDeletion, since = 0 } = sighting;
  const { commands, edits, terminal, checkedOut } = activity;
  const own = edits.get(path);
  if (checkedOut.has(path)) return "checked-out";
  if (own && isWithinSpans(own, at)) return "edited";
  if (isWithinSpans(terminal, at)) return "terminal";
  if (isWithinSpans(commands, at)) return "inferred";
  // The agent's edit of another file in the folder advances its time, past the tool or command that deleted this file.
  const mayHaveDeleted = ({ from, to }: Span): boolean => from <= at && to >= since;
  if (byFolder && isDeletion && isWithinSpans(allEdits, at) && (own ?? commands).some(mayHaveDeleted))
    return own ? "edited" : "inferred";
  if (own) return "edited-later";
  return commands.length > 0 ? "between" : "no-command";
}

/** A file that was seen to change more than once gets the least certain of its origins. */
export function attribute(sightings: readonly ChangeTime[], activity: TurnActivity): Map<string, Origin> {
  const allEdits = [...activity.edits.values()].flat();
  const origins = new Map<string, Origin>();
  for (const sighting of sightings) {
    const [found, earlier = "edited"] = [originAt(sighting, activity, allEdits), origins.get(sighting.path)];
    origins.set(sighting.path, origin.options.indexOf(found) > origin.options.indexOf(earlier) ? found : earlier);
  }
  return origins;
}

/** A rewind that deleted a renamed file but left its old name deleted would remove the file altogether. */
export function joinRenames(origins: Map<string, Origin>, changes: readonly Change[]): void {
  const isTakenBack = ({ path }: Change): boolean => !ORIGIN_FLAGS[origins.get(path) ?? "inferred"];
  const created = new Set(changes.filter((file) => !file.before && isTakenBack(file)).map(({ after }) => after?.oid));
  for (const file of changes)
    if (!file.after && created.has(file.before?.oid) && !isTakenBack(file)) origins.set(file.path, "inferred");
}
