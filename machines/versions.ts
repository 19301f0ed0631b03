const compare = (a: string, b: string): number => a.localeCompare(b, "en", { numeric: true });

function partsOf(version: string): { release: string; pre?: string } {
  const [, release = "", pre] = /^v?([^-+]*)(?:-([^+]*))?/.exec(version) ?? [];
  return { release, pre };
}

/** Compares two versions by semantic versioning: a pre-release comes before its release, and what follows a `+` does not count. */
export function isOlder(version: string, than: string): boolean {
  const [own, other] = [partsOf(version), partsOf(than)];
  if (own.release !== other.release) return compare(own.release, other.release) < 0;
  return own.pre !== undefined && (other.pre === undefined || compare(own.pre, other.pre) < 0);
}
