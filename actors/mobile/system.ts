// What the app takes from the operating system: back, the text size, the system bars and the share sheet.
import { App } from "@capacitor/app";
import { Capacitor, SystemBars, SystemBarsStyle } from "@capacitor/core";
import { TextZoom } from "@capacitor/text-zoom";
import { logInPage } from "../../machines/client/device/page-log.ts";
import { followTextScale } from "../browser/text-scale.ts";

const BAR_STYLES: Partial<Record<string, SystemBarsStyle>> = {
  light: SystemBarsStyle.Light,
  dark: SystemBarsStyle.Dark,
};

export async function joinSystem(): Promise<void> {
  const root = document.documentElement;
  const styleBars = (): void => {
    const style = BAR_STYLES[root.dataset.theme ?? ""] ?? SystemBarsStyle.Default;
    SystemBars.setStyle({ style }).catch(logInPage("The system bars could not follow the theme"));
  };
  new MutationObserver(styleBars).observe(root, { attributeFilter: ["data-theme"] });
  styleBars();
  followTextScale(async () => (await TextZoom.getPreferred()).value);
  // iOS goes back by the web view's own edge swipe.
  if (Capacitor.getPlatform() !== "android") return;
  await Promise.all([
    App.addListener("backButton", ({ canGoBack }) => (canGoBack ? history.back() : void App.minimizeApp())),
    // Android's web view would otherwise enlarge the text a second time, and without a limit.
    TextZoom.set({ value: 1 }),
  ]);
}

/** A web view cannot download, so the file goes to the share sheet, which can also save it. */
export async function shareFile(name: string, file: Blob): Promise<void> {
  const [{ Directory, Filesystem }, { Share }] = await Promise.all([
    import("@capacitor/filesystem"),
    import("@capacitor/share"),
  ]);
  const { uri } = await Filesystem.writeFile({
    directory: Directory.Cache,
    path: `shared/${name.replaceAll(/[\\/:]|^\.+/g, "_")}`,
    data: (await file.bytes()).toBase64(),
    recursive: true,
  });
  await Share.share({ files: [uri] }).catch((error: unknown) => {
    if ((error as Error).message !== "Share canceled") throw error;
  });
}
