import { enableCompileCache, flushCompileCache } from "node:module";
import { forgetLauncher } from "../system/own-node.ts";
import { hideChildConsoles } from "../system/spawn-hook.ts";
import { bundledPart } from "./bundled.ts";

forgetLauncher();
hideChildConsoles();
enableCompileCache();
const { servePi } = await import("../pi/worker/serve.ts");
const PI_PARTS = import.meta.glob("../../kits/*/pi.ts", { import: "default" });
servePi((id) => bundledPart(id, PI_PARTS));
// Node writes the cache at exit, and workers are killed.
setTimeout(flushCompileCache, 500).unref();
