// Release dates, from a file in the format of models.dev's api.json.
import * as z from "zod/mini";

const provider = z.object({ models: z.record(z.string(), z.unknown()) });
const dated = z.object({ release_date: z.string().check(z.regex(/^\d{4}-\d\d(-\d\d)?$/)) });

/** Dates by `provider/id`. Entries of another shape are skipped, since the file is third-party and changes daily. */
export function datesIn(text: string): Record<string, number> {
  const providers = z.record(z.string(), z.unknown()).safeParse(JSON.parse(text)).data ?? {};
  const dates = Object.entries(providers).flatMap(([name, listed]) =>
    Object.entries(provider.safeParse(listed).data?.models ?? {}).flatMap(([id, model]) => {
      const at = Date.parse(dated.safeParse(model).data?.release_date ?? "");
      return at > 0 ? [[`${name}/${id}`, at] as const] : [];
    }),
  );
  if (dates.length === 0) throw new Error("It holds no model with a `release_date`.");
  return Object.fromEntries(dates);
}

const idOf = (key: string): string => key.slice(key.lastIndexOf("/") + 1).toLowerCase();

/**
 * Runtimes and the file name some providers differently, so a model that is not listed under its provider gets the
 * median of the other providers' dates for its id. An id without a version, such as `auto`, gets none.
 */
export function datesFor(models: readonly string[], dates: Readonly<Record<string, number>>): Record<string, number> {
  const byId = Map.groupBy(Object.entries(dates), ([key]) => idOf(key));
  return Object.fromEntries(
    models.flatMap((model) => {
      const sameId = byId.get(idOf(model)) ?? [];
      const others = /\d/.test(idOf(model)) ? sameId.map(([, at]) => at).toSorted((a, b) => a - b) : [];
      const at = sameId.find(([key]) => key === model)?.[1] ?? others[(others.length - 1) >> 1];
      return at === undefined ? [] : [[model, at]];
    }),
  );
}
