// Reads the kit's settings in a client, which also sees those that the host leaves out for lack of trust.
import type { ThreadInfo } from "../common/api.ts";
import { KIT, type OwnFolder } from "./protocol.ts";

export interface Levels {
  readonly trusted: boolean | null;
  readonly files: readonly { owner: string; level: string; values: { kitSettings?: unknown } }[];
}

function valueAt({ files }: Levels, wanted: "host" | "project", name: string): unknown {
  const settings = files.find(({ level, owner }) => level === wanted && owner === "tau")?.values.kitSettings;
  return (settings as Record<string, unknown> | undefined)?.[`${KIT}/${name}`];
}

/** Those of the named settings that the project's own file has, and that apply only once the project is trusted. */
export function awaitingTrust(levels: Levels | undefined, names: readonly string[]): [name: string, text: string][] {
  if (!levels || levels.trusted) return [];
  return names.flatMap((name) => {
    const value = valueAt(levels, "project", name);
    return value === undefined
      ? []
      : [[name, Array.isArray(value) ? value.join(", ") : typeof value === "string" ? value : JSON.stringify(value)]];
  });
}

export const SETUP_LABELS: Record<string, string> = { setup: "Set-up script", copy: "Files to copy" };
export const SETUP_SETTINGS = Object.keys(SETUP_LABELS);

/** Whether the user should be asked before a new worktree's set-up is left out. A no to trusting the project stands. */
export function needsConfirming(levels: Levels | undefined): boolean {
  return levels?.trusted === null && awaitingTrust(levels, SETUP_SETTINGS).length > 0;
}

/** The projects of those of a thread's folders that are in worktrees. */
export function projectsWithWorktrees({ project, addedFolders = [], addedProjects = [] }: ThreadInfo): string[] {
  const added = addedProjects.filter((folder, at) => folder !== addedFolders[at]);
  return project === undefined ? added : [project, ...added];
}

interface Composer {
  readonly info?: ThreadInfo;
  readonly cwd?: string;
  readonly draft: { readonly fresh?: { readonly ownFolder?: OwnFolder; readonly addedFolders?: readonly string[] } };
}

/** The projects whose worktrees may be set up once the composer's prompt is sent. */
export function projectsToSetUp({ info, cwd, draft: { fresh } }: Composer): string[] {
  if (info) return info.unprepared && info.phase === undefined ? projectsWithWorktrees(info) : [];
  return cwd !== undefined && fresh?.ownFolder?.kit === KIT ? [cwd, ...(fresh.addedFolders ?? [])] : [];
}

const LOADING_MS = 5000;

/** A folder may have been added a moment ago. Without a link to the host, a prompt is not held for long. */
export async function onceLoaded(settings: {
  readonly current: Levels | undefined;
  subscribe(listener: () => void): () => void;
}): Promise<Levels | undefined> {
  if (settings.current) return settings.current;
  const { promise, resolve } = Promise.withResolvers<void>();
  const [stop, timer] = [settings.subscribe(resolve), setTimeout(resolve, LOADING_MS)];
  await promise;
  stop();
  clearTimeout(timer);
  return settings.current;
}

export function defaultsToWorktree(levels: Levels | undefined): boolean {
  if (!levels) return false;
  return (
    ((levels.trusted ? valueAt(levels, "project", "newWorktree") : undefined) ??
      valueAt(levels, "host", "newWorktree")) === true
  );
}
