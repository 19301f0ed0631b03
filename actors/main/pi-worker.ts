import { enableCompileCache, flushCompileCache } from "node:module";

enableCompileCache();
const { servePi } = await import("../pi/worker/serve.ts");
servePi();
// Node writes the cache at exit, and workers are killed.
setTimeout(flushCompileCache, 500).unref();
