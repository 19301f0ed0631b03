// Stands in for Android below Capacitor's bridge, so the app's build and the plugins' own scripts run unchanged.
import { execFile, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import type { Browser } from "playwright-core";
import { inRoot } from "../../../.config/paths.ts";
import { TauPage } from "../../support/browser.ts";
import type { Computer, Lan } from "../../support/namespaces.ts";
import { PHONE } from "../phone/finger.ts";
import type { JavaSockets } from "./java-sockets.ts";

/** Where Capacitor serves an app's files on Android. No request for it leaves the browser. */
const ORIGIN = "https://localhost";

/** Browses with python-zeroconf, and prints what the Bonjour plugin would report. */
const BROWSE = `
import json, sys, zeroconf
def changed(zeroconf, service_type, name, state_change):
    info = state_change.name != "Removed" and zeroconf.get_service_info(service_type, name, 20000)
    service = {"name": name}
    if info: service.update(port=info.port, ipv4Addresses=info.parsed_addresses(), txtRecord={key.decode(): value.decode() for key, value in info.properties.items()})
    print(json.dumps({"action": "resolved" if info else "removed", "service": service}), flush=True)
zeroconf.ServiceBrowser(zeroconf.Zeroconf(), sys.argv[1], handlers=[changed])
sys.stdin.read()
`;

/** A record of the keystore whose reading fails. */
export const DAMAGED = "damaged";

export const buildApp = () => promisify(execFile)(process.execPath, [inRoot(".scripts/mobile.ts"), "page"]);

/** Runs in the page. It is the part of Capacitor's native-bridge.js that `@capacitor/core` calls. */
function installBridge(plugins: Record<string, string[]>) {
  const page = window as any;
  const callbacks = new Map<string, (data: unknown) => void>();
  page.androidBridge = {};
  page.fromNative = (name: string, data: unknown) => callbacks.get(name)?.(data);
  page.Capacitor = {
    PluginHeaders: Object.entries(plugins).map(([name, methods]) => ({
      name,
      methods: [...methods, "addListener"].map((method) => ({
        name: method,
        rtype: method === "addListener" || method === "watch" ? "callback" : "promise",
      })),
    })),
    async nativePromise(plugin: string, method: string, options: unknown) {
      const { value, error } = await page.toNative(plugin, method, options);
      if (error) throw Object.assign(new page.Capacitor.Exception(error.message), error);
      return value;
    },
    nativeCallback(plugin: string, method: string, options: any, callback: () => void) {
      callbacks.set(options.eventName ?? method, callback);
      if (method !== "addListener") void page.toNative(plugin, method, options);
      return "callback";
    },
  };
}

export async function launchApp(lan: Lan, phone: Computer, browser: Browser, sockets: JavaSockets) {
  const context = await browser.newContext({ ...PHONE, locale: "en-US", userAgent: "Mozilla/5.0 (Linux; Android 16)" });
  const tau = new TauPage(await context.newPage());
  /** What a test sets and reads of the device. */
  const device = {
    keystore: new Map<string, string>(),
    isLocked: false,
    /** What the camera sees next, or the scanner's error code. */
    camera: "",
    fontScale: 1,
    textZoom: undefined as number | undefined,
    barStyle: "",
    minimised: 0,
    files: new Map<string, string>(),
    shared: [] as string[],
    search: undefined as ReturnType<typeof spawn> | undefined,
  };
  // An event for a page that is being replaced is lost, as it is on a device.
  const emit = (name: string, data: unknown) =>
    void Promise.allSettled([tau.page.evaluate((event) => (window as any).fromNative(...event), [name, data])]);
  sockets.listeners.add((event) => emit("socket", event));
  lan.defer(() => device.search?.kill());

  const plugins: Record<string, Record<string, (options: any) => unknown>> = {
    PinnedSocket: sockets.methods,
    SecureStorage: {
      internalGetPrefixedKeys() {
        if (device.isLocked) throw new Error("The keystore is locked.");
        return { keys: [...device.keystore.keys()] };
      },
      internalGetItem({ prefixedKey }) {
        if (device.keystore.get(prefixedKey) === DAMAGED) throw new Error("The record cannot be decrypted.");
        return { data: device.keystore.get(prefixedKey) ?? null };
      },
      internalSetItem: ({ prefixedKey, data }) => void device.keystore.set(prefixedKey, data),
      internalRemoveItem: ({ prefixedKey }) => ({ success: device.keystore.delete(prefixedKey) }),
    },
    CapacitorBarcodeScanner: {
      scanBarcode() {
        if (device.camera.startsWith("OS-PLUG")) throw Object.assign(new Error("No scan."), { code: device.camera });
        return { ScanResult: device.camera, format: 0 };
      },
    },
    ZeroConf: {
      watch({ type, domain }) {
        emit("watch", undefined);
        if (device.search) return;
        const [command, ...args] = [...phone.prefix, "/usr/bin/python3", "-c", BROWSE, type + domain];
        device.search = spawn(command!, args, { env: {} });
        createInterface({ input: device.search.stdout! }).on("line", (line) => emit("watch", JSON.parse(line)));
      },
      close() {
        device.search?.kill();
        device.search = undefined;
      },
    },
    App: { minimizeApp: () => void (device.minimised += 1) },
    TextZoom: { getPreferred: () => ({ value: device.fontScale }), set: ({ value }) => void (device.textZoom = value) },
    SystemBars: { setStyle: ({ style }) => void (device.barStyle = style) },
    Filesystem: { writeFile: ({ path, data }) => (device.files.set(path, atob(data)), { uri: path }) },
    Share: { share: ({ files }) => void device.shared.push(...files) },
  };
  await context.exposeFunction("toNative", async (plugin: string, method: string, options: unknown) => {
    try {
      return { value: await plugins[plugin]![method]!(options) };
    } catch (error: any) {
      return { error: { message: error.message, code: error.code } };
    }
  });
  const methods = Object.entries(plugins).map(([name, plugin]) => [name, Object.keys(plugin)]);
  await context.addInitScript(installBridge, Object.fromEntries(methods));
  await context.route(`${ORIGIN}/**`, (route) => {
    const path = join(
      inRoot(".cache/mobile/page"),
      new URL(route.request().url()).pathname.replace(/\/$/, "/index.html"),
    );
    return route.fulfill(existsSync(path) ? { path } : { status: 404 });
  });
  await tau.page.goto(ORIGIN);

  const pressBack = async () =>
    emit("backButton", { canGoBack: await tau.page.evaluate(() => (window as any).navigation.canGoBack) });
  return { tau, device, pressBack };
}
