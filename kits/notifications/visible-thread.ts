import { StoredValue, type Workbench } from "tau/kit/view";
import * as z from "zod/mini";
import type { KitLife } from "../common/api.ts";

const visibleThread = z.nullable(z.object({ window: z.string(), thread: z.string() }));

/** The thread that the user is looking at, in whichever of this device's windows has the focus. */
export function followVisibleThread(
  { storage, route, settingsRoute }: Workbench,
  { signal, atEnd }: KitLife,
): StoredValue<z.infer<typeof visibleThread>> {
  const shared = new StoredValue(storage, "tau.notifications.sight", visibleThread, null, signal);
  const window = crypto.randomUUID();
  const leave = (): unknown => shared.current?.window === window && shared.set(null);
  const look = (): void => {
    if (document.hidden || !document.hasFocus()) leave();
    else shared.set(settingsRoute.current ? null : { window, thread: route.current.id });
  };
  for (const event of ["focus", "blur", "visibilitychange"]) addEventListener(event, look, { signal });
  addEventListener("pagehide", leave, { signal });
  for (const source of [route, settingsRoute]) atEnd(source.subscribe(look));
  atEnd(leave);
  look();
  return shared;
}
