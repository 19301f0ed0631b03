import type { Contribution } from "tau/kit";
import { deferred, effects, runtimeCardRows, whileWritable } from "tau/kit/view";

const ServerRow = deferred(() => import("./server-row.tsx"));

export default [
  runtimeCardRows.of({
    id: "antigravity-server",
    needs: "write",
    View: ({ runtime }) => runtime.kind === "antigravity" && <ServerRow runtime={runtime} />,
  }),
  // The stored catalog says whether there is a server, so the host part starts only for those who have one.
  effects.of((workbench) =>
    whileWritable(workbench, () => {
      const catalog = workbench.catalogOf("antigravity");
      const look = (): void => {
        if (catalog.current.status !== "ready" || !catalog.current.state?.program?.executable) return;
        stop();
        import("./update-notice.ts")
          .then(({ announceUpdate }) => announceUpdate(workbench))
          .catch(workbench.logged("Antigravity's update could not be announced"));
      };
      const stop = catalog.subscribe(look);
      look();
      return stop;
    }),
  ),
] satisfies Contribution[];
