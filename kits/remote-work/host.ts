import { gitContext } from "tau/kit/git";
import { actors, type HostPart, jobKinds, loadRemoteWork } from "tau/kit/host";
import { guestJobs } from "./guests.ts";
import { serveReceiver } from "./receiver.ts";
import { serveSender } from "./sender.ts";

export default (async (host) => {
  const context = gitContext(host);
  const remote = await loadRemoteWork();
  const served = new Map([
    ["", serveSender(host, context.git, remote)],
    ["receiver", await serveReceiver(host, context, remote)],
  ]);
  return [actors.of((path) => served.get(path)), jobKinds.of(() => guestJobs(context))];
}) satisfies HostPart;
