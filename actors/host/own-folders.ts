import { existsSync } from "node:fs";
import * as z from "zod/mini";
import type { Message, PayloadOf } from "../../machines/protocol/actor.ts";
import { folderMaking, type OwnFolder } from "../../machines/protocol/folder-maker.ts";
import { Refusal, refusalOf } from "../../machines/protocol/refusal.ts";
import { worktreeRootOf } from "../system/worktree-folders.ts";
import { Memo } from "./store/memos.ts";
import type { HostDependencies } from "./thread/dependencies.ts";

type Making = {
  messages: typeof folderMaking & {
    "make-added-folder": Message<Record<"cwd" | "thread" | "text", string> & { beside: string[] }>;
  };
};

async function ask<Type extends keyof Making["messages"]>(
  world: HostDependencies,
  kit: string,
  type: Type,
  payload: PayloadOf<Making, Type>,
): Promise<unknown> {
  const handler = (await world.kitAt(kit)).handlers[type];
  if (!handler) throw new Refusal("not-found", `The extension ${kit} makes no folders.`);
  return handler(payload, { id: crypto.randomUUID() });
}

/** Returns the kit that still has to prepare a folder. */
function preparerOf({ database }: HostDependencies, cwd: string): Memo<string | null> {
  return new Memo(database, `unprepared ${cwd}`, z.nullable(z.string()));
}

/** The marker counts for all of a worktree, since another thread may start in any of its folders. */
function unusableMarkerOf({ database }: HostDependencies, cwd: string): Memo<string | null> {
  return new Memo(database, `unusable ${worktreeRootOf(cwd)}`, z.nullable(z.string()));
}

/** A folder that the thread has already keeps its state. */
function recordMade(world: HostDependencies, kit: string, answer: unknown, present: readonly string[] = []): string {
  const made = Refusal.unlessValid(folderMaking["make-folder"].reply, answer, "folder");
  const { cwd, prepared, unusableWhile = null } = made;
  if (present.includes(cwd)) return cwd;
  world.database.transaction(() => {
    preparerOf(world, cwd).write(prepared ? null : kit);
    unusableMarkerOf(world, cwd).write(unusableWhile);
  });
  return cwd;
}

export async function makeOwnFolder(
  world: HostDependencies,
  { kit, choice }: OwnFolder,
  start: { thread: string; cwd: string; text: string },
): Promise<string> {
  return recordMade(world, kit, await ask(world, kit, "make-folder", { ...start, choice }));
}

export async function makeAddedFolder(
  world: HostDependencies,
  { kit }: OwnFolder,
  request: PayloadOf<Making, "make-added-folder">,
): Promise<string> {
  if (!(await world.kitAt(kit)).handlers["make-added-folder"]) return request.cwd;
  return recordMade(world, kit, await ask(world, kit, "make-added-folder", request), request.beside);
}

/** Never rejects, since the reason why the start was refused matters more. */
export async function discardOwnFolder(world: HostDependencies, { kit }: OwnFolder, thread: string): Promise<void> {
  await ask(world, kit, "discard-folder", { thread }).catch((error: unknown) => {
    if (refusalOf(error).code !== "not-found") world.logError("A refused thread's folder was not removed", error);
  });
}

export function isUnprepared(world: HostDependencies, cwd: string): boolean {
  return Boolean(preparerOf(world, cwd).read());
}

function refuseIfUnusable(world: HostDependencies, cwd: string, advice: string): void {
  const marker = unusableMarkerOf(world, cwd).read();
  if (marker && existsSync(marker)) throw new Refusal("failed", `The folder ${cwd} is not complete. ${advice}`);
}

export async function prepareFolder(world: HostDependencies, cwd: string, signal: AbortSignal): Promise<void> {
  const preparer = preparerOf(world, cwd);
  const kit = preparer.read();
  if (!kit) return refuseIfUnusable(world, cwd, "Finish its setup in the thread that created it, then resume.");
  const stop = (): void =>
    void ask(world, kit, "stop-preparing", { cwd })
      .catch(Refusal.ignore("disconnected", "not-found"))
      .catch((error: unknown) => world.logError("A folder's preparation could not be stopped", error));
  signal.addEventListener("abort", stop);
  try {
    await ask(world, kit, "prepare-folder", { cwd });
  } catch (error) {
    // A kit that is switched off must not lock its threads.
    if (refusalOf(error).code !== "not-found") throw error;
    refuseIfUnusable(world, cwd, `The extension ${kit} is off. Turn it on, then resume.`);
  } finally {
    signal.removeEventListener("abort", stop);
  }
  preparer.write(null);
  signal.throwIfAborted();
}
