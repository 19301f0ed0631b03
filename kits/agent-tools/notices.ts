// The toasts and the picker's mark.
import { kitState, StoredValue, whileWritable } from "tau/kit/view";
import * as z from "zod/mini";
import { agentTools, AUTOMATIC, isBehind, type Status } from "./protocol.ts";
import { headlineOf } from "./words.ts";

const OFFER = "Keep agents up to date?";

export const notices = kitState((workbench, { signal, atEnd }) => {
  const { peer, storage, config } = workbench;
  /** For each tool, the release that this device has been told about. */
  const told = new StoredValue(storage, "tau.agent-tools.told", z.record(z.string(), z.string()), {}, signal);
  let before: Status | undefined;

  const offer = async (): Promise<void> => {
    if (!(await peer.ask(agentTools, "claim-offer", {}))) return;
    workbench.toast(OFFER, {
      sticky: true,
      action: { label: "Turn on", run: () => config.host.write("host", AUTOMATIC, true) },
    });
  };
  const announce = ({ tools = [], automatic, offered, forbiddenBy }: Status): void => {
    if (automatic !== undefined) workbench.closeToast(OFFER);
    for (const tool of tools) {
      const { id, label, newest = "", doing } = tool;
      const message = `${label} ${newest} is available.`;
      if (doing || !isBehind(tool)) workbench.closeToast(message);
      else if (!automatic && !forbiddenBy && told.current[id] !== newest) {
        told.set({ ...told.current, [id]: newest });
        const run = (): unknown => peer.ask(agentTools, "run", { tool: id, kind: "update" });
        workbench.toast(message, { action: { label: "Update now", run } });
        if (automatic === undefined && !offered) workbench.attempt(offer);
      }
    }
  };
  const report = ({ log: [entry] }: Status): void => {
    if (!before || !entry || entry.at === before.log[0]?.at) return;
    const isVisible = ["providers", "runtimes"].includes(workbench.settingsRoute.current?.page ?? "");
    const show = { label: "Show", run: () => workbench.navigation.openSettings("providers", "tools-refresh") };
    if (entry.outcome === "failed" || entry.outcome === "restored")
      workbench.toast(headlineOf(entry), { level: "error", action: isVisible ? undefined : show });
    else if (!entry.automatic && !isVisible) workbench.toast(headlineOf(entry));
  };

  const follow = (): (() => void) => {
    const watch = peer.watch(agentTools);
    watch.subscribe(() => {
      if (watch.current.status !== "ready") return;
      const { state } = watch.current;
      announce(state);
      report(state);
      before = state;
    });
    const stopRetrying = workbench.kits.subscribe(() => watch.retry());
    // A program may have been installed or replaced since the host last looked.
    peer.send(agentTools, "look", {});
    return () => {
      stopRetrying();
      watch.close();
      workbench.closeToast(OFFER);
    };
  };
  atEnd(whileWritable(workbench, follow));

  return {
    noteOn(runtime: string): string | undefined {
      const tool = before?.tools?.find(({ runtimes }) => runtimes.includes(runtime));
      return tool && isBehind(tool) ? `${tool.newest} is available` : undefined;
    },
  };
});
