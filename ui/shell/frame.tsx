import { type ReactNode, useEffect, useState, useSyncExternalStore } from "react";
import { boundsOf, SIDEBAR, TOUCH_SIDEBAR, within } from "../../machines/client/device/layout.ts";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { focusComposer } from "../composer/field.ts";
import { WaitingDevices } from "../connections/waiting-devices.tsx";
import { useStore } from "../hooks.ts";
import { Palette } from "../keys/run-command.ts";
import { useShortcuts } from "../keys/use-shortcuts.ts";
import { ComposerPicker } from "../models/open.tsx";
import { deferred } from "../primitives/deferred.tsx";
import { Boundary } from "../primitives/feedback.tsx";
import { MenuPopup } from "../primitives/menu.tsx";
import { Resizer } from "../primitives/resizer.tsx";
import { toast } from "../primitives/toasts.tsx";
import { useWorkbench } from "../workbench.ts";
import { Centre, Stage } from "./centre.tsx";
import { Sidebar } from "./sidebar.tsx";
import { usePhone, useTouch } from "./touch-pieces.ts";

const TooltipLayer = deferred(() => import("../primitives/tooltip-layer.tsx"));
const SettingsScreen = deferred(() => import("../settings/screen.tsx"));

/** Code that the start does not need is fetched after this long, so that its first use is as quick as any other. */
const PRELOAD_AFTER_MS = 2500;

function onResize(listener: () => void): () => void {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}

function Overlay(): ReactNode {
  return useStore(useWorkbench().overlay);
}

export function Frame({ warnings }: { warnings: readonly string[] }): ReactNode {
  const { sidebarOpen, layout, settingsRoute } = useWorkbench();
  const [started, setStarted] = useState(false);
  const open = useStore(sidebarOpen);
  const inSettings = useStore(settingsRoute, (route) => route !== undefined);
  const width = useSyncExternalStore(onResize, () => innerWidth);
  const height = useSyncExternalStore(onResize, () => innerHeight);
  const [touch, phone] = [useTouch(), usePhone()];
  const bounds = boundsOf(touch ? TOUCH_SIDEBAR : SIDEBAR, width);
  const sidebarWidth = within(useStore(layout.sidebarWidth), bounds);
  useShortcuts();
  useEffect(() => warnings.forEach((warning) => toast(warning, { level: "warning", sticky: true })), [warnings]);
  useEffect(() => focusComposer(), []);
  useEffect(() => {
    const preload = (): void => {
      setStarted(true);
      // A failed fetch is reported when the component is used.
      for (const part of [MenuPopup, Palette, ComposerPicker, Stage, SettingsScreen])
        part.preload().catch(logInPage("A part of the workbench could not be preloaded"));
    };
    const timer = setTimeout(preload, PRELOAD_AFTER_MS);
    return () => clearTimeout(timer);
  }, []);

  return (
    <>
      <div className="frame" inert={inSettings} style={{ "--sidebar": `${sidebarWidth}px` }}>
        <Sidebar open={open}>
          {!phone && (
            <Resizer
              className="sidebar-divider"
              label="Width of the sidebar"
              edge="right"
              size={sidebarWidth}
              usual={SIDEBAR.usual}
              bounds={bounds}
              onResize={(size) => layout.sidebarWidth.set(size)}
            />
          )}
        </Sidebar>
        <Centre width={width - (open && !phone ? sidebarWidth : 0)} height={height} covered={open && !!phone} />
      </div>
      {inSettings && (
        <Boundary name="Settings">
          <SettingsScreen />
        </Boundary>
      )}
      {phone && <phone.PhoneNav />}
      {touch && <touch.TouchLayer />}
      <Overlay />
      <WaitingDevices />
      {started && <TooltipLayer />}
    </>
  );
}
