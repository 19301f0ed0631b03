import type { ActorTree } from "../../machines/inspection/actor-tree.ts";
import { describeActor } from "../../machines/inspection/chart.ts";
import { type ActorSummary, inspector } from "../../machines/protocol/inspector.ts";
import { Feed } from "../../transports/feed.ts";
import { serve, type Served } from "../../transports/served.ts";

const GATHER_MS = 50;

/** Shows the host's actors. While nobody is watching, a change costs only a comparison. */
export function serveInspector(tree: ActorTree): () => Served {
  const fresh = (): Feed<ActorSummary[], ActorSummary[]> => new Feed(() => tree.list());
  let feed = fresh();
  let timer: NodeJS.Timeout | undefined;
  const publish = (): void => {
    timer = undefined;
    feed.publish(tree.list());
  };
  tree.subscribe(() => {
    if (feed.watched) timer ??= setTimeout(publish, GATHER_MS);
  });
  const describe = ({ path }: { path: string }): ReturnType<typeof describeActor> | undefined => {
    const found = tree.get(path);
    return found && describeActor(found);
  };
  return () => {
    // A feed that nobody watched is out of date, so a watcher must not resume it.
    if (!feed.watched) feed = fresh();
    return serve(inspector.protocol, { describe }, feed);
  };
}
