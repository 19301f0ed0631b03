// `npm run demo`: Tau in a scratch home, on a scripted model. Nothing of the user's is read, and nothing is left behind.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { inRoot } from "../.config/paths.ts";
import { Sandbox } from "../tests/support/sandbox.ts";
import { buildIfStale } from "./building.ts";
import { DEMO_FILES, demoScript } from "./demo-script.ts";
import { userEnvironment } from "./user-environment.ts";

await buildIfStale();
const box = await Sandbox.create({
  projectName: "basket",
  modelName: "Scripted demo (not a real model)",
  script: demoScript(25),
});
for (const [path, text] of Object.entries(DEMO_FILES)) box.write(join(box.project, path), text);
await box.host();
console.log("This is a demo on a scripted model. Send any prompt, such as “Why is the total wrong?”. Ctrl-C ends it.");

// The browser is the user's own, so only this step runs in their environment. It talks to the demo's host.
spawn(process.execPath, [inRoot("dist/tau.js"), "web", box.project], {
  env: { ...userEnvironment(), TAU_USER_DATA: box.state },
  stdio: "inherit",
});

let ending: Promise<void> | undefined;
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
  process.on(signal, () => void (ending ??= box.close().then(() => process.exit())));
