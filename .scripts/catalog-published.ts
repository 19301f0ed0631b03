// A published catalog, fetched by the code that hosts fetch it with.
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { alias } from "../.config/paths.ts";
import type { SignedCatalog } from "../kits/model-catalog/format.ts";

/** `undefined` if nothing is there yet. Throws what a host would show. */
export async function fetchPublished(url: string, key: string): Promise<SignedCatalog | undefined> {
  registerHooks({
    resolve(name, context, next) {
      const api = name.startsWith("tau/") && alias.find(({ find }) => find.test(name));
      return next(api ? pathToFileURL(api.replacement).href : name, context);
    },
  });
  const { download } = await import("../kits/model-catalog/download.ts");
  const { NO_FILE } = await import("../kits/model-catalog/fetch-file.ts");
  const { setupFrom } = await import("../kits/model-catalog/source.ts");
  const { source, reason = "Give both an address and a key." } = setupFrom({ url, key }, {});
  if (!source) throw new Error(reason);
  const result = await download(source, new AbortController().signal);
  if ("catalog" in result) return result.catalog;
  if (result.problem.cause === NO_FILE) return undefined;
  throw new Error(`${url} cannot be used with the key ${key}. ${result.problem.cause}`);
}
