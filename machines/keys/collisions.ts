import { applies, type Binding } from "./bindings.ts";

/** The contexts that core sets. The keyboard focus is in at most one of these places. */
export const PLACES = {
  composerFocus: "in the composer",
  transcriptFocus: "in the conversation's transcript",
  sidebarFocus: "in the sidebar",
  stageFocus: "in the side panel",
  drawerFocus: "in the bottom panel",
  settingsOpen: "in Settings",
};
export const CONTEXTS = { ...PLACES, editableFocus: "in any text field" };

/** With more kit-defined contexts than this, two conditions are assumed to overlap instead of being tested. */
const MAX_FREE_CONTEXTS = 10;

function canBothApply(a: Binding, b: Binding): boolean {
  const free = [...new Set(`${a.when} ${b.when}`.match(/[\w.]+/g))].filter((name) => !Object.hasOwn(PLACES, name));
  if (free.length > MAX_FREE_CONTEXTS) return true;
  return [undefined, ...Object.keys(PLACES)].some((place) =>
    Array.from({ length: 2 ** free.length }).some((_, bits) => {
      const holds = (name: string): boolean =>
        name === place || (free.includes(name) && (bits >> free.indexOf(name)) % 2 === 1);
      return applies(a, holds) && applies(b, holds);
    }),
  );
}

/** Returns the bindings of other commands that the same key press could trigger. */
export function collisionsOf(binding: Binding, all: readonly Binding[]): Binding[] {
  return all.filter(
    (other) => other.command !== binding.command && other.chord === binding.chord && canBothApply(binding, other),
  );
}
