import type { Clock } from "../machines/protocol/clock.ts";
import type { FrameOf } from "../machines/protocol/frames.ts";
import type { Feed } from "./feed.ts";
import type { Link } from "./link.ts";
import { WatcherGroup, type Membership } from "./watcher-group.ts";

/**
 * Sends a feed over a link: the missed events or a snapshot, and then each new event. On a congested link it skips
 * events and sends a snapshot once the link has drained, so a slow watcher uses no memory and blocks no other.
 */
export function subscribe(
  link: Link,
  feed: Feed,
  { watch, since }: FrameOf<"watch">,
  end: (error: unknown) => void,
  clock?: Clock,
): () => void {
  const watchers = WatcherGroup.of(feed);
  /** A watcher that has fallen behind leaves the group, so that it does not slow down the others. */
  let membership: Membership | undefined;
  let stopped = false;
  const postSnapshot = (): void => {
    const snapshot = feed.snapshot();
    link.post({ is: "snapshot", watch, at: feed.position, state: snapshot });
  };
  const orEnd = (post: () => void): void => {
    try {
      post();
    } catch (error) {
      end(error);
    }
  };
  const leave = (): void => {
    membership?.leave();
    membership = undefined;
  };
  const catchUp = (): void => {
    if (!stopped) orEnd(postSnapshot);
    // The snapshot may have ended the watch.
    if (!stopped) membership = watchers.join(link, watch, clock);
  };

  const gap = since && feed.since(since);
  if (gap) gap.forEach((event, index) => link.post({ is: "event", watch, seq: since.seq + index + 1, event }));
  else postSnapshot();

  membership = watchers.join(link, watch, clock);
  const stopListening = feed.listen({
    ended: end,
    published(seq, event) {
      if (!membership) return;
      if (!link.congested) return orEnd(() => membership?.post(seq, event));
      leave();
      link.whenDrained(catchUp);
    },
  });
  return () => {
    stopped = true;
    leave();
    stopListening();
  };
}
