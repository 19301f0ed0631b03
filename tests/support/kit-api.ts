import { registerHooks } from "node:module";
import { alias } from "../../.config/paths.ts";

/** A kit imports Tau by names that only the build and vitest know. Call it before a script imports a kit's files. */
export function resolveKitApi(): void {
  registerHooks({
    resolve: (name, context, next) =>
      next(alias.find(({ find }) => name.startsWith("tau/") && find.test(name))?.replacement ?? name, context),
  });
}
