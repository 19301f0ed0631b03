import { actors, Feed, type HostPart, observers, serve } from "tau/kit/host";
import { withReport } from "./limits.ts";
import { type Account, accounts, quota } from "./protocol.ts";

export default (async ({ store, logged }) => {
  let known = (await store.read("accounts", accounts)) ?? [];
  const feed = new Feed<Account[], Account[]>(() => known, 0);
  const served = serve(quota.protocol, { list: () => known }, feed);
  return [
    actors.of(() => served),
    observers.of(async (event) => {
      if (event.type !== "quota-reported") return;
      const { runtime, label, windows } = event;
      const reportedAt = Date.now();
      known = withReport(
        known,
        { runtime, label, limits: windows.map((limit) => ({ ...limit, reportedAt })) },
        reportedAt,
      );
      feed.publish(known);
      await store.write("accounts", known).catch(logged("The quota could not be stored"));
    }),
  ];
}) satisfies HostPart;
