import { Refusal } from "tau/kit";
import { actors, Feed, type HostPart, serve, services } from "tau/kit/host";
import type { InboxItem } from "../inbox/protocol.ts";
import { ownItems, push, SUBSCRIPTION_PREFIX } from "./protocol.ts";
import type { Pusher } from "./pusher.ts";

function deviceOf({ caller }: { caller?: { device: string } }): string {
  if (!caller) throw new Refusal("forbidden", "Only a device can get push notifications.");
  return caller.device;
}

export default (async (host) => {
  let started: Promise<Pusher> | undefined;
  const pusher = (): Promise<Pusher> => (started ??= import("./pusher.ts").then(({ Pusher }) => new Pusher(host)));
  if ((await host.peer.ask(services, "stored-under", { prefix: SUBSCRIPTION_PREFIX })).length > 0) await pusher();

  let items: InboxItem[] | null = null;
  let following: Promise<((thread: string) => void) | void> | undefined;
  const feed = new Feed<InboxItem[] | null, InboxItem[] | null>(() => items, 0);
  const servedItems = serve(ownItems.protocol, {}, feed);
  const standIn = (): typeof servedItems => {
    following ??= import("./own-items.ts")
      .then(({ followOwnItems }) => followOwnItems(host, (next) => feed.publish((items = next))))
      .catch(host.logged("The threads could not be followed"));
    return servedItems;
  };

  const served = serve(push.protocol, {
    "host-key": async () => (await (await pusher()).subscribers.keys()).publicKey,
    subscribe: async (wanted, envelope) => (await pusher()).subscribers.add(deviceOf(envelope), wanted),
    unsubscribe: async (_, envelope) => (await started)?.subscribers.remove(deviceOf(envelope)),
    failure: async (_, envelope) => (await started)?.subscribers.failures.get(deviceOf(envelope)),
    async seen({ thread }) {
      (await started)?.settle(thread);
      const markSeen = await following;
      if (markSeen) markSeen(thread);
    },
  });
  return [actors.of((path) => (path === "" ? served : path === "items" ? standIn() : undefined))];
}) satisfies HostPart;
