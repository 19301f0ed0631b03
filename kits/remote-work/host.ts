import { GitContext } from "tau/kit/git";
import { actors, type HostPart, jobKinds } from "tau/kit/host";
import { guestJobs } from "./guests.ts";
import { serveReceiver } from "./receiver.ts";
import { serveSender } from "./sender.ts";

export default (async (host) => {
  const context = new GitContext(host);
  const served = new Map([
    ["", serveSender(host, context.git)],
    ["receiver", await serveReceiver(host, context)],
  ]);
  return [actors.of((path) => served.get(path)), jobKinds.of(() => guestJobs(context))];
}) satisfies HostPart;
