import { useEffect, useState } from "react";
import { kitState, Store, useStore } from "tau/kit/view";
import { limitAt } from "./limits.ts";
import { type Account, quota } from "./protocol.ts";

const MAX_TIMER_MS = 2 ** 31 - 1;

export const reported = kitState(({ peer, kits }, { atEnd }) => {
  const store = new Store<readonly Account[]>([]);
  const watch = peer.watch(quota);
  watch.subscribe(() => store.set(watch.current.status === "ready" ? watch.current.state : []));
  atEnd(() => watch.close());
  atEnd(kits.subscribe(() => watch.retry()));
  return store;
});

/** Returns the accounts as they stand now, and draws again when one of their limits resets. */
export function useAccounts(): Account[] {
  const accounts = useStore(reported.current);
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const resets = accounts.flatMap(({ limits }) => limits.map(({ resetsAt = 0 }) => resetsAt));
    const next = Math.min(...resets.filter((at) => at > now));
    if (next === Infinity) return undefined;
    const timer = setTimeout(() => setNow(Date.now()), Math.min(next - Date.now(), MAX_TIMER_MS));
    return () => clearTimeout(timer);
  }, [accounts, now]);
  return accounts.map((account) => ({ ...account, limits: account.limits.map((limit) => limitAt(limit, now)) }));
}
