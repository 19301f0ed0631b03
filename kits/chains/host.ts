import { type HostPart, jobKinds, observers } from "tau/kit/host";
import type { Chains } from "./chains.ts";

export default ((host) => {
  let loading: Promise<Chains> | undefined;
  const load = (): Promise<Chains> => (loading ??= import("./chains.ts").then(({ Chains }) => new Chains(host)));
  return [
    jobKinds.of(async () => (await load()).jobs),
    observers.of(async (observed) => {
      if (observed.type === "prompt-blocked") await (await load()).promptBlocked(observed.thread, observed.prompt);
    }),
  ];
}) satisfies HostPart;
