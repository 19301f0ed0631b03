// Starts Firefox or WebKit under its WebDriver server, on a display of its own and with the sandbox's home.
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import getPort from "get-port";
import { Capabilities, WebDriver } from "selenium-webdriver";
import { Executor, HttpClient } from "selenium-webdriver/http/index.js";
import { expect, vi } from "vitest";
import { geckodriver, program } from "../../support/programs.ts";
import type { Sandbox } from "../../support/sandbox.ts";

/** A browser's first start on a loaded machine takes much longer than any step in a page. */
const STARTING = { timeout: 180_000, interval: 50 };

export const SCREEN_WIDTH = 1400;

/** These stop the background requests that geckodriver's own profile leaves on. */
const FIREFOX_PREFERENCES = {
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "browser.region.network.url": "",
  "browser.newtabpage.enabled": false,
  "browser.topsites.contile.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.getAddons.cache.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
  "network.proxy.failover_direct": false,
  "network.proxy.allow_bypass": false,
  "network.trr.mode": 5,
  // Without motion, nothing is clicked while it slides in.
  "ui.prefersReducedMotion": 1,
  // Spare content processes only cost time.
  "dom.ipc.processPrelaunch.enabled": false,
};

const ENGINES = {
  Firefox: {
    server: (port: number) => [geckodriver(), `--port=${port}`, "--websocket-port=0"],
    // Without this, a release build ignores `services.settings.server`.
    env: { MOZ_REMOTE_SETTINGS_DEVTOOLS: "1", MOZ_CRASHREPORTER_DISABLE: "1" },
    capabilities: () => ({ "moz:firefoxOptions": { binary: program("firefox-esr"), prefs: FIREFOX_PREFERENCES } }),
  },
  WebKit: {
    server: (port: number) => [program("WebKitWebDriver"), `--port=${port}`],
    // There is no GPU, and emulating one is slow.
    env: { WEBKIT_DISABLE_COMPOSITING_MODE: "1", WEBKIT_SKIA_ENABLE_CPU_RENDERING: "1" },
    capabilities: () => ({}),
  },
};

export type Engine = keyof typeof ENGINES;

async function startDisplay(box: Sandbox) {
  const screen = ["-screen", "0", `${SCREEN_WIDTH}x1000x24`];
  const xvfb = box.spawn(program("Xvfb"), ["-displayfd", "1", "-nolisten", "tcp", "-noreset", ...screen]);
  await vi.waitFor(() => expect(xvfb.output.stdout, xvfb.output.stderr).toMatch(/^\d+\n/), STARTING);
  return { ...xvfb, name: `:${xvfb.output.stdout.trim()}` };
}

/** The browser's proxy for everything but loopback. It refuses every request, so none leaves this machine. */
async function startRefusingProxy() {
  const proxy = createServer((socket) => socket.destroy());
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return {
    capability: { proxyType: "manual", httpProxy: address, sslProxy: address, noProxy: ["127.0.0.1"] },
    close: () => proxy.close(),
  };
}

/** The client is given a running server, so Selenium never looks for a browser or a driver to download. */
export async function startBrowser(box: Sandbox, engine: Engine) {
  const { server, env, capabilities } = ENGINES[engine];
  const [display, proxy, port] = await Promise.all([startDisplay(box), startRefusingProxy(), getPort()]);
  const [command, ...args] = server(port);
  // WebKit takes "reduce motion" from GTK.
  box.write(join(box.home, ".config/gtk-3.0/settings.ini"), "[Settings]\ngtk-enable-animations=false\n");
  // The browser must not find or start a session bus.
  const desktop = { DISPLAY: display.name, DBUS_SESSION_BUS_ADDRESS: "disabled:", NO_AT_BRIDGE: "1" };
  box.spawn(command, args, { env: { ...desktop, ...env } });
  const address = `http://127.0.0.1:${port}`;
  await vi.waitFor(() => fetch(`${address}/status`), STARTING);
  const driver = WebDriver.createSession(
    new Executor(new HttpClient(address)),
    new Capabilities({ ...capabilities(), proxy: proxy.capability, timeouts: { script: STARTING.timeout } }),
  );
  await driver.getSession();
  return {
    driver,
    /** The sandbox ends the browser. Xvfb is asked first, so that it removes its socket. */
    async close() {
      proxy.close();
      display.child.kill();
      await display.ended;
    },
  };
}
