import { createRequire } from "node:module";
import { type BuiltModule, instantiate } from "../../machines/kit/built-module.ts";

/** Loads a part that the host has built, and gives its default export. Besides `shared`, it may require Node's own modules. */
export function loadBuilt(script: string, shared: Readonly<Record<string, unknown>>): unknown {
  const require = createRequire(script);
  return instantiate(require(script) as BuiltModule, (name): unknown => shared[name] ?? require(name));
}
