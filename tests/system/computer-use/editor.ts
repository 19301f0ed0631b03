import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../support/sandbox.ts";

/** Debian's xedit in the top left corner, and where its controls are on a private display. */
export const edit = (file: string) => `xedit -geometry 600x400+0+0 ${file}`;
export const TEXT_AREA = { x: 300, y: 300 };
export const SAVE_BUTTON = { x: 56, y: 30 };

export function contentOf(box: Sandbox, file: string): string {
  return readFileSync(join(box.project, file), { encoding: "utf8", flag: "a+" });
}

export const switchOn = (box: Sandbox, settings: Record<string, unknown> = {}) =>
  box.config({
    extensions: { enabled: ["tau.computer-use"] },
    kitSettings: Object.fromEntries(Object.entries(settings).map(([key, value]) => [`tau.computer-use/${key}`, value])),
  });

/** The displays' servers and window managers, and the editors on them. */
export const desktopOf = (box: Sandbox) =>
  box
    .processes()
    .flatMap(({ command }) => /^(Xvfb|openbox|xedit) /.exec(command)?.[1] ?? [])
    .toSorted();
