import { fileURLToPath } from "node:url";

export function inRoot(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

export const alias = [
  { find: /^tau\/kit$/, replacement: inRoot("machines/kit/api.ts") },
  { find: /^tau\/kit\/host$/, replacement: inRoot("actors/kit/host-api.ts") },
  { find: /^tau\/kit\/git$/, replacement: inRoot("actors/kit/git-api.ts") },
  { find: /^tau\/kit\/cli$/, replacement: inRoot("actors/kit/cli-api.ts") },
  { find: /^tau\/kit\/agent$/, replacement: inRoot("actors/kit/agent-api.ts") },
  { find: /^tau\/kit\/view$/, replacement: inRoot("ui/kit-api.ts") },
  { find: /^tau\/kit\/widgets$/, replacement: inRoot("ui/kit-widgets.ts") },
  // The package's Node entry would load a native add-on from beside its own files.
  { find: /^msgpackr\/(pack|unpack)$/, replacement: inRoot("node_modules/msgpackr/$1.js") },
];
