import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { Socket } from "node:net";
import { workerProcess, workerSession } from "../../../machines/protocol/runtime.ts";
import { pair } from "../../../transports/pair.ts";
import { prefixed, splitPrefix } from "../../../transports/prefixed.ts";
import { only } from "../../../transports/served.ts";
import { streamChannel } from "../../../transports/stream.ts";
import { joinGroupRecords, recordGroup } from "../../system/process-groups.ts";
import { killTagged, TAG_VARIABLE } from "../../system/process-tags.ts";
import { letExtensionsStartPi } from "./child-pi.ts";
import type { KitBridge } from "./kits.ts";
import { type ServedLease, serveLease } from "./serve-lease.ts";
import { currentLease, WORKER_TAG } from "./session-environment.ts";

/** Pi and its extensions start each command in a group of its own. */
function recordChildGroups(): void {
  joinGroupRecords(WORKER_TAG);
  subscribe("child_process", (message) => {
    const { process: child } = message as { process: ChildProcess };
    const tag = process.env[TAG_VARIABLE];
    child.once("spawn", () => child.once("exit", recordGroup(child.pid, tag)));
  });
}

/** Runs Pi for the host at the other end of descriptor 3. Standard output is left to whatever extensions print. */
export function servePi(loadBundled: KitBridge["loadBundled"]): void {
  recordChildGroups();
  const leases = new Map<string, ServedLease>();
  letExtensionsStartPi(() => leases.get(currentLease())?.target());
  const wholeProcess = only(workerProcess, { loaded: () => {} });
  const host = pair(streamChannel(new Socket({ fd: 3 })), {
    closed() {
      // While it is still their parent, it can find even the processes that have lost their tag.
      killTagged(WORKER_TAG, process.pid);
      process.exit();
    },
    failed: (error) => console.error(error),
    directory(address) {
      const [id, path] = splitPrefix(address);
      if (path !== workerSession.path) return wholeProcess(address);
      const lease = leases.get(id) ?? serveLease(id, prefixed(host, id), loadBundled, () => leases.delete(id));
      leases.set(id, lease);
      return lease;
    },
  });
}
