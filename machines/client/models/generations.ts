// Pi's catalog has no release dates, so a model's age is read from the version in its id.

export interface Generation {
  /** Comparable within a family: 4.5 is 4005. */
  readonly version: number;
  readonly behind: number;
  /** Whether it is a dated copy of a model that is also listed without the date. */
  readonly snapshot: boolean;
}

const DATE = /[-@]20\d\d-?\d\d-?\d\d/;
/** Matches one or two small numbers on their own, so not a size such as 70b or a name such as 4o. */
const VERSION = /(?<![\d.])(\d{1,2})(?:[.-](\d{1,2}))?(?![\da-z]|\.\d)/i;

/** Returns the generation of each `provider/id` with a version. Ids that differ only in it form a family. */
export function generationsOf(keys: readonly string[]): Map<string, Generation> {
  const listed = new Set(keys);
  const parsed = keys.flatMap((key) => {
    const undated = key.replace(DATE, "");
    const idStart = undated.lastIndexOf("/") + 1;
    const id = undated.slice(idStart);
    const [, major, minor = "0"] = VERSION.exec(id) ?? [];
    const family = undated.slice(0, idStart) + id.replace(VERSION, "#");
    return [
      {
        key,
        family,
        version: Number(major ?? 0) * 1000 + Number(minor),
        snapshot: undated !== key && listed.has(undated),
      },
    ];
  });
  const families = Map.groupBy(parsed, ({ family }) => family);
  return new Map(
    parsed.map(({ key, family, version, snapshot }) => {
      const later = families
        .get(family)
        ?.map((other) => other.version)
        .filter((other) => other > version);
      return [key, { version, snapshot, behind: new Set(later).size }];
    }),
  );
}
