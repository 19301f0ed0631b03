// The command's first file, and the other processes. They are built apart from the host, so that none of them loads its large files.
import { globSync } from "node:fs";
import { forNode } from "./for-node.ts";
import { inRoot } from "./paths.ts";

const CORE = ["tau", "pi-worker", "pi-bridge", "indexer", "store-worker", "reaper", "kit-process", "window"];
/** The scripts that bundled kits start themselves. Each keeps its path in dist/. */
const KIT_PROGRAMS = globSync("kits/*/*.program.ts", { cwd: inRoot(".") }).map((path) => path.replaceAll("\\", "/"));

export default forNode([...CORE, ...KIT_PROGRAMS]);
