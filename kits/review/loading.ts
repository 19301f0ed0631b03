import { useEffect, useEffectEvent, useRef, useState } from "react";
import { messageOf, Patch } from "tau/kit";
import { useWorkbench, useWorkRevision, type Workbench } from "tau/kit/view";
import { rewinding } from "../rewind/protocol.ts";
import type { ShownFile } from "./comments.ts";
import type { Scope } from "./kept.ts";
import { type RepositoryStatus, type FilePatch, review, type ReviewBase, reviewBases } from "./protocol.ts";

/** The diff is reloaded several times a second while a thread works, which is too often to ask a forge. */
const REQUEST_KEPT_MS = 30_000;

interface Followed {
  readonly changes?: Changes;
  readonly error?: string;
  /** Resolves once what is shown is newer than the call. */
  readonly reload: () => Promise<void>;
}

/** Follows the changes as the thread works. One load runs at a time, and the calls during it share the next. */
export function useChanges({ thread, cwd, scope: { kind, turn } }: Subject): Followed {
  const workbench = useWorkbench();
  const revision = useWorkRevision(thread);
  const key = JSON.stringify([thread, cwd, kind, turn]);
  const [shown, show] = useState<{ key: string; changes?: Changes; error?: string }>();
  const loads = useRef<{ key: string; last?: Changes; running?: Promise<void>; next?: Promise<void> }>({ key });

  const reload = (): Promise<void> => {
    const own = loads.current;
    // An action that began in another scope has this function from then.
    if (own.key !== key) return Promise.resolve();
    const load = async (): Promise<void> => {
      [own.running, own.next] = [own.next, undefined];
      const result = await loadChanges(workbench, { thread, cwd, scope: { kind, turn } }, own.last).then(
        (changes) => ({ changes: (own.last = changes) }),
        (error: unknown) => ({ error: messageOf(error) }),
      );
      if (loads.current === own) show({ key, ...result });
    };
    return (own.next ??= Promise.resolve(own.running).then(load));
  };
  const follow = useEffectEvent(() => {
    if (loads.current.key !== key) loads.current = { key };
    void reload();
  });
  useEffect(() => follow(), [key, revision]);
  return { ...(shown?.key === key && shown), reload };
}

export interface Changes {
  readonly standing: RepositoryStatus;
  readonly files: readonly ShownFile[];
  /** What `files` was read from. While it stays the same, so do they. */
  readonly source: readonly string[];
  readonly leftOut?: number;
  readonly base?: ReviewBase;
  /** What the forge said, and when. */
  readonly request?: Partial<ReviewBase> & { readonly at: number };
  readonly turns?: readonly { turn: string; title: string }[];
  readonly turn?: string;
}

export interface Subject {
  readonly thread: string;
  readonly cwd: string;
  readonly scope: Scope;
}

async function filesIn(patch: string, group?: ShownFile["group"]): Promise<ShownFile[]> {
  for (const steps = Patch.readInSteps(patch); ;) {
    await new Promise((resolve) => {
      // A timer would be held back in a tab that is out of sight.
      const { port1, port2 } = new MessageChannel();
      port1.addEventListener("message", () => resolve(port1.close()));
      port1.start();
      port2.postMessage(undefined);
    });
    const step = steps.next();
    if (step.done)
      return step.value
        .toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path))
        .map((file) => ({ ...file, group, key: `${group} ${file.status} ${file.path}` }));
  }
}

async function workingFiles(staged: string, unstaged: string, conflicts: readonly string[]): Promise<ShownFile[]> {
  const all = await filesIn(unstaged, "unstaged");
  const unchanged: Omit<FilePatch, "path"> = {
    status: "modified",
    kind: "text",
    version: "",
    header: "",
    added: 0,
    removed: 0,
    hunks: [],
  };
  const conflicted = conflicts.map((path): ShownFile => {
    const file = all.find((found) => found.path === path) ?? { ...unchanged, path };
    return { ...file, group: "conflicts", key: `conflict ${path}` };
  });
  const others = [...all, ...(await filesIn(staged, "staged"))].filter(({ path }) => !conflicts.includes(path));
  return [...conflicted, ...others];
}

/** A forge that cannot be asked leaves the default branch. */
async function requestBase(workbench: Workbench, cwd: string): Promise<ReviewBase | undefined> {
  const asked = workbench.registry.read(reviewBases).map((find) => find(workbench, cwd).catch(() => undefined));
  return (await Promise.all(asked)).find(Boolean);
}

export async function loadChanges(
  workbench: Workbench,
  { thread, cwd, scope }: Subject,
  before?: Changes,
): Promise<Changes> {
  const { peer } = workbench;
  const standing = await peer.ask(review, "standing", { cwd });
  const from = async (source: string[], read: () => Promise<ShownFile[]>): Promise<Changes> => {
    const same = before?.source.length === source.length && source.every((text, at) => text === before.source[at]);
    return { standing, source, files: same ? before.files : await read() };
  };
  if (scope.kind === "working") {
    const { staged, unstaged, leftOut } = await peer.ask(review, "working", { cwd });
    const { conflicts } = standing;
    return {
      ...(await from([staged, unstaged, ...conflicts], () => workingFiles(staged, unstaged, conflicts))),
      leftOut,
    };
  }
  if (scope.kind === "branch") {
    const isFresh = before?.request && Date.now() - before.request.at < REQUEST_KEPT_MS;
    const request = (isFresh && before.request) || { at: Date.now(), ...(await requestBase(workbench, cwd)) };
    const { base, patch, leftOut } = await peer.ask(review, "branch", { cwd, base: request.branch });
    return {
      ...(await from([patch], () => filesIn(patch))),
      leftOut,
      request,
      base: { branch: base, url: request.url },
    };
  }
  const turns = (await peer.ask(rewinding, "turns", { thread, cwd })).filter(({ files }) => files > 0);
  const turn = (turns.find((found) => found.turn === scope.turn) ?? turns[0])?.turn;
  const patch = turn === undefined ? "" : await peer.ask(rewinding, "turn-diff", { thread, cwd, turn });
  return { ...(await from([patch], () => filesIn(patch))), turns, turn };
}
