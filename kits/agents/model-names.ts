// Claude Code's definitions name a model by an alias or a bare id, where Tau has `provider/id`.

const ALIAS = /^(fable|opus|sonnet|haiku)(plan)?(\[1m\])?$/i;

export const isClaudeName = (name: string): boolean => ALIAS.test(name) || /^claude-[^/]+$/.test(name);

/** Returns the key of the model that a bare name means, preferring the provider of the parent's model. */
export function modelNamed(name: string, keys: readonly string[], parentModel = ""): string | undefined {
  const family = ALIAS.exec(name)?.[1]?.toLowerCase();
  const idOf = (key: string): string => key.slice(key.lastIndexOf("/") + 1);
  // A date at the end of an id is no part of its version.
  const versionOf = (key: string): string =>
    idOf(key)
      .replace(/-\d{8}.*/, "")
      .match(/\d+/g)
      ?.join(".") ?? "";
  const exact = keys.filter((key) => idOf(key) === name);
  const ofFamily = keys
    .filter((key) => family && (idOf(key) === family || new RegExp(`claude.*\\b${family}\\b`).test(idOf(key))))
    .toSorted((a, b) => versionOf(b).localeCompare(versionOf(a), "en", { numeric: true }) || a.length - b.length);
  const found = [...exact, ...ofFamily];
  return found.find((key) => key.split("/")[0] === parentModel.split("/")[0]) ?? found[0];
}
