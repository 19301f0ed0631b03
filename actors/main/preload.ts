// The page's only access to Electron: a flag, and a way to hand a port to the window's process.
import { contextBridge, ipcRenderer } from "electron";

contextBridge.exposeInMainWorld("inTauWindow", true);
addEventListener("message", ({ source, data, ports }: MessageEvent<unknown>) => {
  if (source === window && (data === "tau:host" || data === "tau:window"))
    ipcRenderer.postMessage("tau:port", data.slice("tau:".length), [...ports]);
});
