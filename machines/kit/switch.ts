// Whether a kit is switched on. Most kits are on unless one list names them, and opt-in kits are off unless another does.

export type SwitchKey = "extensions.disabled" | "extensions.enabled";

/** The setting that holds this kit's switch. */
export function switchKeyOf({ origin, manifest }: { origin: string; manifest: { optIn?: boolean } }): SwitchKey {
  return origin === "bundled" && manifest.optIn ? "extensions.enabled" : "extensions.disabled";
}

export function isSwitchedOn(key: SwitchKey, listed: readonly string[], id: string): boolean {
  return listed.includes(id) === (key === "extensions.enabled");
}

/** The setting's value after the switch, or `undefined` if it lists no kit. */
export function afterSwitch(key: SwitchKey, listed: readonly string[], id: string, on: boolean): string[] | undefined {
  const others = listed.filter((other) => other !== id);
  const next = isSwitchedOn(key, others, id) === on ? others : [...others, id];
  return next.length > 0 ? next : undefined;
}
