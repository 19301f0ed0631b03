import { kitState, StoredValue } from "tau/kit/view";
import * as z from "zod/mini";

/** Each sets one token, by which the stylesheet multiplies its spaces or its text sizes. */
export const SCALES = {
  density: {
    label: "Density",
    about: "The spacing in and between rows.",
    token: "--density",
    factors: { Compact: 0.75, Default: 1, Comfortable: 1.25 },
  },
  textSize: {
    label: "Text size",
    about: "The size of text in the interface, conversations and code.",
    token: "--text-scale",
    factors: { Small: 0.92, Default: 1, Large: 1.1, Larger: 1.2 },
  },
};
export type Scale = keyof typeof SCALES;

/** Neither can be a kit's id. */
export const EVERY_THEME = "*";
export const NO_THEME = "-";

export const look = kitState(({ storage, onlyTheme }, { signal, atEnd }) => {
  const { style } = document.documentElement;
  const scale = (name: Scale): StoredValue<string> => {
    const { token, factors } = SCALES[name];
    const chosen = new StoredValue(storage, `tau.appearance.${name}`, z.enum(Object.keys(factors)), "Default", signal);
    // The default sets nothing, so that a theme's own value holds.
    const apply = (): void =>
      style.setProperty(
        token,
        chosen.current === "Default" ? null : String(factors[chosen.current as keyof typeof factors]),
      );
    chosen.subscribe(apply);
    apply();
    atEnd(() => style.removeProperty(token));
    return chosen;
  };
  const scales = { density: scale("density"), textSize: scale("textSize") };
  atEnd(
    () => document.documentElement.getAttribute("style") === "" && document.documentElement.removeAttribute("style"),
  );

  const theme = new StoredValue(storage, "tau.appearance.theme", z.string(), EVERY_THEME, signal);
  const applyTheme = (): void => onlyTheme.set(theme.current === EVERY_THEME ? undefined : theme.current);
  theme.subscribe(applyTheme);
  applyTheme();
  atEnd(() => onlyTheme.set(undefined));
  return { ...scales, theme };
});
