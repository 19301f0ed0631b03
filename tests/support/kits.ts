import { join } from "node:path";
import type { Sandbox } from "./sandbox.ts";

/** Writes the kit `test.<name>` into a folder outside the checkout, with a part for each of the usual file names. */
export function writeKit(
  box: Sandbox,
  name: string,
  files: Record<string, string>,
  manifest: object = {},
  parent = join(box.root, "kits"),
): string {
  const folder = join(parent, name);
  const parts = Object.keys(files).flatMap((file) => {
    const part = /^(host|worker|window|view|pi|cli|styles)\.\w+$/.exec(file)?.[1];
    return part ? [[part, file]] : [];
  });
  box.write(join(folder, "tau-extension.json"), {
    id: `test.${name}`,
    name,
    description: "A kit for a test.",
    ...Object.fromEntries(parts),
    ...manifest,
  });
  for (const [file, text] of Object.entries(files)) box.write(join(folder, file), text);
  return folder;
}

export async function installKit(
  box: Sandbox,
  ...kit: [name: string, files: Record<string, string>, manifest?: object]
): Promise<string> {
  const folder = writeKit(box, ...kit);
  await box.tau("kit", "install", "--link", "--yes", folder);
  return folder;
}

/** A host part with these contributions. `host`, `z`, `api` (tau/kit/host) and `kit` (tau/kit) are in scope. */
export function hostPart(contributions: string, top = ""): string {
  return `import * as api from "tau/kit/host"; import * as kit from "tau/kit"; import * as z from "zod/mini"; ${top}
    const tool = (name, run, more) => api.defineTool({ name, description: name, parameters: z.looseObject({}), run, ...more });
    export default async (host) => [${contributions}];`;
}

export const use = (tool: string, input: object = {}): string => `use ${tool} ${JSON.stringify(input)}`;

/** Has the scripted model call a tool, and gives the whole result as the model got it. */
export async function resultOf(box: Sandbox, prompt: string, ...options: string[]): Promise<string> {
  await box.tau("run", ...options, prompt);
  return box.model.requests.findLast((request) => request.prompt === prompt)?.results.at(-1) ?? "";
}

export async function kitStatus(box: Sandbox, id: string): Promise<string | undefined> {
  const found = (await box.json<{ id: string; status: string; problem?: string }[]>("kit", "list")).find(
    (kit) => kit.id === id,
  );
  return found && [found.status, found.problem].filter(Boolean).join(": ");
}
