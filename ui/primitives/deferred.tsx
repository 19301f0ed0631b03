import {
  type ComponentType,
  createElement,
  type FunctionComponent,
  isValidElement,
  type ReactNode,
  useEffect,
  useState,
} from "react";
import { useWorkbench } from "../workbench.ts";
import { closeToast, toast } from "./toasts.tsx";

const WAITING = "Part of this page could not be loaded. It will appear once the connection is back.";

/**
 * A component whose code is fetched on first use. React's own `lazy` would delay it by another 300 ms. A failed fetch
 * is tried again whenever the link is known to work. `Placeholder` is drawn until the code has arrived.
 */
export function deferred<Props extends object>(
  load: () => Promise<{ default: ComponentType<Props> }>,
  Placeholder?: ComponentType<Props>,
): FunctionComponent<Props> & { preload(): Promise<void> } {
  let loaded: ComponentType<Props> | undefined;
  const preload = async (): Promise<void> => void (loaded ??= (await load()).default);
  function Deferred(props: Props): ReactNode {
    const { overlay, connection } = useWorkbench();
    const [View, setView] = useState(() => loaded);
    useEffect(() => {
      if (View) return undefined;
      let [failures, fetching] = [0, false];
      const failed = (): void => {
        fetching = false;
        // A dialog that opened minutes later would take the focus from whatever the user is doing then.
        if (isValidElement(overlay.current) && overlay.current.type === Deferred) {
          overlay.set(undefined);
          return toast("That could not be loaded. Try again once the connection is back.", { level: "error" });
        }
        if (++failures === 1) {
          toast(WAITING, { level: "warning" });
          connection.send({ type: "returned" });
        } else if (failures === 2) {
          // Some browsers remember a failed import, and an update removes the old files.
          const action = { label: "Reload", run: () => location.reload() };
          toast("Part of this page could not be loaded.", { level: "error", action });
        }
      };
      const fetchView = (): void => {
        fetching = true;
        preload().then(() => {
          if (failures > 0) closeToast(WAITING);
          setView(() => loaded);
        }, failed);
      };
      fetchView();
      const link = connection.subscribe(
        (now) => !fetching && now.matches({ linked: { online: "listening" } }) && fetchView(),
      );
      return () => link.unsubscribe();
    }, [View, overlay, connection]);
    const Shown = View ?? Placeholder;
    return Shown ? createElement(Shown, props) : null;
  }
  return Object.assign(Deferred, { preload });
}
