// One part of a kit, in a process of its own: `kit-process <built script>`, or `kit-process --worker-of <bundled id>`.
import { Socket } from "node:net";
import * as kitApi from "../../machines/kit/api.ts";
import { streamChannel } from "../../transports/stream.ts";
import { loadBuilt } from "../kit/built-module.ts";
import * as hostApi from "../kit/host-api.ts";
import { runPart } from "../kit/run-part.ts";
import { forgetLauncher } from "../system/own-node.ts";
import { joinGroupRecords } from "../system/process-groups.ts";
import { TAG_VARIABLE } from "../system/process-table.ts";
import { hideChildConsoles } from "../system/spawn-hook.ts";
import { bundledPart } from "./bundled.ts";

const WORKERS = import.meta.glob("../../kits/*/worker.ts", { import: "default" });
const [script = "", id = ""] = process.argv.slice(2);

forgetLauncher();
// Node's permission model forbids the hook, so an installed kit has only what `spawnProgram` does.
if (!process.permission) hideChildConsoles();
joinGroupRecords(process.env[TAG_VARIABLE]);
// Electron does not promise Node's permission model, and a kit must not run as if it were contained.
if (process.execArgv.includes("--permission") && !process.permission)
  throw new Error("This version of Node cannot isolate kits, so the kit was not started.");

runPart(streamChannel(new Socket({ fd: 3 })), {
  load: async () =>
    script === "--worker-of"
      ? bundledPart(id, WORKERS)
      : loadBuilt(script, {
          "tau/kit": kitApi,
          "tau/kit/host": hostApi,
          "tau/kit/git": await import("../kit/git-api.ts"),
          "tau/kit/agent": await import("../kit/agent-api.ts"),
        }),
  threw(error) {
    console.error(error);
    process.exit(1);
  },
  closed() {
    // Elsewhere, the host's reaper ends what it started.
    if (process.platform === "win32") hostApi.killTree(process.pid);
    process.exit();
  },
});
