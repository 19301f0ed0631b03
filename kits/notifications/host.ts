import { Refusal } from "tau/kit";
import { actors, type HostPart, serve, services } from "tau/kit/host";
import { push, SUBSCRIPTION_PREFIX } from "./protocol.ts";
import type { Pusher } from "./pusher.ts";

function deviceOf({ caller }: { caller?: { device: string } }): string {
  if (!caller) throw new Refusal("forbidden", "Only a device can get push notifications.");
  return caller.device;
}

export default (async (host) => {
  let started: Promise<Pusher> | undefined;
  const pusher = (): Promise<Pusher> => (started ??= import("./pusher.ts").then(({ Pusher }) => new Pusher(host)));
  if ((await host.peer.ask(services, "stored-under", { prefix: SUBSCRIPTION_PREFIX })).length > 0) await pusher();

  const served = serve(push.protocol, {
    "host-key": async () => (await (await pusher()).subscribers.keys()).publicKey,
    subscribe: async (wanted, envelope) => (await pusher()).subscribers.add(deviceOf(envelope), wanted),
    unsubscribe: async (_, envelope) => (await started)?.subscribers.remove(deviceOf(envelope)),
    failure: async (_, envelope) => (await started)?.subscribers.failures.get(deviceOf(envelope)),
    seen: async ({ thread }) => (await started)?.settle(thread),
  });
  return [actors.of((path) => (path === "" ? served : undefined))];
}) satisfies HostPart;
