import { join } from "node:path";
import type { Sandbox } from "../../support/sandbox.ts";

export function commitFirst(box: Sandbox): void {
  box.write(join(box.project, "shared.txt"), "one\n");
  for (const args of [
    ["init", "-qb", "main"],
    ["add", "."],
    ["commit", "-qm", "First"],
  ])
    box.git(...args);
}

export async function rowOf(box: Sandbox, thread: string): Promise<any> {
  return (await box.json<any[]>("threads")).find(({ id }) => id === thread);
}

export async function reasonFor(box: Sandbox, thread: string): Promise<string | undefined> {
  return (await box.json<any[]>("inbox")).find(({ threadId }) => threadId === thread)?.reason;
}

export const detach = (box: Sandbox, ...args: string[]): Promise<string> => box.tau("run", "--detach", ...args);
