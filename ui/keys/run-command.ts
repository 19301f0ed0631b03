import { createElement } from "react";
import type { ThreadRow } from "../../machines/protocol/thread.ts";
import { lockOf } from "../access.ts";
import type { PaletteMenu } from "../palette/slots.ts";
import { deferred } from "../primitives/deferred.tsx";
import type { MenuEntry } from "../primitives/menu.tsx";
import { attempt, toast } from "../primitives/toasts.tsx";
import { type Command, commands, threadActions } from "../slots.ts";
import type { Workbench } from "../workbench.ts";
import { chordIn, liveBindings } from "./live-bindings.ts";

export const Palette = deferred(() => import("../palette/palette.tsx"));

/** Runs the commands and thread actions that core and kits have contributed, and makes their menus. */
export class CommandRunner {
  readonly #workbench: Workbench;

  constructor(workbench: Workbench) {
    this.#workbench = workbench;
  }

  find(id: string): Command | undefined {
    return this.#workbench.registry.read(commands).findLast((command) => command.id === id);
  }

  /** Runs a command by its id, as the palette does. */
  run(id: string): void {
    const { run, menu, needs } = this.find(id) ?? {};
    const lock = lockOf(this.#workbench, needs);
    if (lock && (run ?? menu)) return toast(lock);
    attempt(() => (menu ? this.openPalette(menu) : run?.(this.#workbench)));
  }

  /** Opens the palette. With `menu`, it opens on that level. */
  openPalette(menu?: PaletteMenu): void {
    this.#workbench.overlay.set(createElement(Palette, { menu }));
  }

  menuEntry(id: string, changes?: Partial<Exclude<MenuEntry, string>>): MenuEntry {
    const command = this.find(id);
    return {
      label: command?.title ?? id,
      hint: chordIn(liveBindings(this.#workbench), id),
      disabled: command?.available?.(this.#workbench) === false,
      needs: command?.needs ?? "write",
      run: () => this.run(id),
      ...changes,
    };
  }

  /** A thread's menu, with `extra` entries before those that destroy something. */
  threadMenu(thread: ThreadRow, extra: readonly MenuEntry[] = []): MenuEntry[] {
    const entries = this.#workbench.registry
      .read(threadActions)
      .filter(({ available }) => available?.(this.#workbench, thread) !== false)
      .map(({ title, icon, danger, needs = "write", run }) => ({
        label: title,
        icon,
        danger,
        needs,
        run: () => run(this.#workbench, thread),
      }));
    return [
      ...entries.filter(({ danger }) => !danger),
      ...extra,
      "separator",
      ...entries.filter(({ danger }) => danger),
    ];
  }
}
