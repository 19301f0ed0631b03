import { messageOf } from "tau/kit";
import { Store, StoredValue, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import type { KitLife } from "../common/api.ts";
import { push } from "./protocol.ts";

export interface PushSwitch {
  readonly on: Store<boolean>;
  /** Why the host could not be told of this device's subscription. */
  readonly problem: Store<string | undefined>;
  turn(on: boolean): Promise<void>;
}

/** Whether this device wants pushes. The host is told again at each start, since a browser may change the address. */
export function pushSwitch(
  { storage, peer, asOneCommand, platform: { attention } }: Workbench,
  muted: StoredValue<string[]>,
  { signal, atEnd }: KitLife,
): PushSwitch {
  const on = new StoredValue(storage, "tau.notifications.push", z.boolean(), false, signal);
  const problem = new Store<string | undefined>(undefined);
  const subscribe = async (): Promise<void> => {
    const address = await (await attention.push?.())?.subscribe(await peer.ask(push, "host-key", {}));
    if (address) await peer.ask(push, "subscribe", { ...address, muted: muted.current });
    problem.set(undefined);
  };
  const renew = (): void => {
    if (on.current) subscribe().catch((error: unknown) => problem.set(messageOf(error)));
  };
  atEnd(muted.subscribe(renew));
  renew();

  const turn = async (wanted: boolean): Promise<void> => {
    if (wanted) {
      await asOneCommand(subscribe);
      return on.set(true);
    }
    // Unsubscribing in the browser is enough. The push service then tells the host, even for a read-only device.
    await (await attention.push?.())?.unsubscribe();
    peer.send(push, "unsubscribe", {});
    problem.set(undefined);
    on.set(false);
  };
  return { on, problem, turn };
}
