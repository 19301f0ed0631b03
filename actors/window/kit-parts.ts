import * as electron from "electron";
import type { Peer } from "../../machines/protocol/actor.ts";
import type { FrameOf } from "../../machines/protocol/frames.ts";
import { windowParts } from "../../machines/protocol/window-parts.ts";
import { Tunnels } from "../../transports/tunnels.ts";
import { runPart } from "../kit/run-part.ts";

async function loadInstalled(script: string): Promise<unknown> {
  const [{ loadBuilt }, kit, host] = await Promise.all([
    import("../kit/built-module.ts"),
    import("../../machines/kit/api.ts"),
    import("../kit/host-api.ts"),
  ]);
  return loadBuilt(script, { "tau/kit": kit, "tau/kit/host": host, electron });
}

/** Runs kits' window parts for one host, until `signal` aborts. Returns the handler for that host's events. */
export function runKitParts(
  peer: Peer,
  signal: AbortSignal,
  loadBundled: (id: string) => Promise<unknown>,
): (frame: FrameOf<"send">) => void {
  const { run, carry } = windowParts.protocol.messages;
  const tunnels = new Tunnels((message) => peer.send(windowParts, "carry", message));
  signal.addEventListener("abort", () => tunnels.endAll());
  return (frame) => {
    if (frame.type === "carry") return tunnels.receive(carry.payload.parse(frame.payload));
    const { tunnel, kit, script } = run.payload.parse(frame.payload);
    runPart(tunnels.open(tunnel), {
      load: () => (script === undefined ? loadBundled(kit) : loadInstalled(script)),
      threw: console.error,
      closed: () => {},
    });
  };
}
