import { Keyboard } from "lucide-react";
import type { Contribution } from "tau/kit";
import { commands, Keys, type Workbench } from "tau/kit/view";
import type { ComposerState } from "../common/api.ts";
import { fromPi } from "./spelling.ts";

type Shortcut = NonNullable<NonNullable<ComposerState["catalog"]>["shortcuts"]>[number];

/** A page needs these for its text, whatever a terminal does with them. */
const EDITING = ["mod+a", "mod+c", "mod+v", "mod+x", "mod+z"];

function commandFor({ key, description, prompt }: Shortcut, taken: readonly string[]): Contribution {
  const chord = Keys.canonical(fromPi(key), Keys.IS_MAC);
  return commands.of({
    id: `pi.shortcut.${key}`,
    title: description || `Shortcut ${key}`,
    group: "Pi's extensions",
    icon: Keyboard,
    keys: taken.includes(chord) ? [] : [chord],
    available: ({ composers }) => composers.onScreen.info?.runtime === "pi",
    run({ composers }) {
      const { id, info } = composers.onScreen;
      composers.sendPrompt(id, { text: prompt, steer: info?.phase !== undefined });
    },
  });
}

/** Keeps a command for each shortcut in Pi's catalog. Returns the function that takes them away. */
export function offerShortcuts({ catalogOf, registry }: Workbench): () => void {
  const catalog = catalogOf("pi");
  let remove: (() => void) | undefined;
  const follow = (): void => {
    remove?.();
    const shortcuts = (catalog.current.status === "ready" && catalog.current.state?.shortcuts) || [];
    const others = registry.read(commands).flatMap(({ keys = [] }) => keys);
    const taken = [...EDITING, ...others.map((chord) => Keys.canonical(chord, Keys.IS_MAC))];
    remove = registry.add(
      "tau.keybindings/shortcuts",
      shortcuts.map((shortcut) => commandFor(shortcut, taken)),
    );
  };
  // Kits that start together have all added their commands by then.
  const first = setTimeout(follow);
  const stop = catalog.subscribe(follow);
  return () => {
    clearTimeout(first);
    stop();
    remove?.();
  };
}
