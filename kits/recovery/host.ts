import { GitContext } from "tau/kit/git";
import { actors, type HostPart, jobKinds, serve } from "tau/kit/host";
import { recovery } from "./protocol.ts";
import { previewOf, restore, restoreJobs, rowOf } from "./restoring.ts";

export default ((host) => {
  const context = new GitContext(host);
  const { copies, logged } = context;
  const served = serve(recovery.protocol, {
    async list({ search }) {
      const all = await copies.list(logged("A saved copy could not be read"));
      return all.map((copy) => rowOf(copies, copy, search)).filter(({ firstPaths }) => firstPaths.length > 0);
    },
    async preview({ id, to }) {
      const copy = await copies.require(id);
      return { copy: rowOf(copies, copy), files: await previewOf(copies, copy, to) };
    },
    restore: (choice, { id }) => restore(context, choice, id),
  });
  return [actors.of(() => served), jobKinds.of(() => Object.values(restoreJobs(context)))];
}) satisfies HostPart;
