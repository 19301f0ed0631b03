// The scripts that bundled kits start themselves. Each keeps its path in dist/. Node starts CommonJS 10 ms sooner.
import { globSync } from "node:fs";
import { forNode } from "./for-node.ts";
import { inRoot } from "./paths.ts";

const programs = globSync("kits/*/*.program.ts", { cwd: inRoot(".") }).map((path) => path.replaceAll("\\", "/"));

export default forNode(programs, {
  format: "cjs",
  strict: true,
  entryFileNames: "[name].cjs",
  chunkFileNames: "chunks/[name]-[hash].cjs",
});
