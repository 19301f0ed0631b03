import * as fc from "fast-check";
import { expect, test } from "vitest";
import { externalAddress, isThePage, PAGE_CSP, sourceOf } from "../../../machines/window/boundary.ts";
import { withoutLauncher } from "../../../machines/window/launcher.ts";
import { isQuitChord, textMenu } from "../../../machines/window/menus.ts";
import { placeWindow, remembered, zoomed } from "../../../machines/window/placement.ts";
import { notesOf } from "../../../machines/window/release-notes.ts";
import { sandboxProfile } from "../../../machines/window/sandbox-profile.ts";

test("the page's URL scheme serves the built page and shared files, and the kits' scheme serves only kits", () => {
  expect(sourceOf("tau-app://page/?thread=1")).toEqual({ from: "page", path: "index.html" });
  expect(sourceOf("tau-app://page/assets/a-B_1.js")).toEqual({ from: "page", path: "assets/a-B_1.js" });
  expect(sourceOf("tau-app://page/shared/x/a%20b.pdf")).toEqual({ from: "shared", path: "/shared/x/a%20b.pdf" });
  expect(sourceOf("tau-ext://kits/kits/a/1/view.mjs")).toEqual({ from: "kits", path: "/kits/a/1/view.mjs" });
  const refused = ["tau-app://page/..%2Ftau.js", "tau-app://page/a\\..\\b", "tau-app://page/C:/a", "tau-app://other/"];
  for (const address of [...refused, "tau-ext://kits/kits/../mcp", "tau-ext://kits/", "file:///a", "nonsense"])
    expect(sourceOf(address), address).toBeUndefined();
  expect(["tau-app://page/?draft=1", "tau-app://page/shared/a", "https://page/"].map(isThePage)).toEqual([
    true,
    false,
    false,
  ]);
  expect(PAGE_CSP).toContain("script-src 'self' tau-ext://kits;");
});

test("only web and mail addresses are passed to the system to open", () => {
  const host = "http://127.0.0.1:1";
  for (const address of ["https://a.invalid/", "http://a.invalid/", "mailto:a@b.invalid"])
    expect(externalAddress(address, host)).toBe(address);
  for (const address of ["file:///a", "javascript:1", "smb://a/b", "vscode://a", "tau-app://page/", "a"])
    expect(externalAddress(address, host), address).toBeUndefined();
  expect(externalAddress("tau-app://page/shared/x/a.pdf", host)).toBe(`${host}/shared/x/a.pdf`);
});

test("a window opens fully on a screen, at its previous position if it fits there", async () => {
  const screens = [
    { x: 0, y: 25, width: 1440, height: 875 },
    { x: -1920, y: 0, width: 1920, height: 1080 },
  ];
  const [place, size] = [fc.integer({ min: -4000, max: 4000 }), fc.integer({ min: -10, max: 4000 })];
  await fc.assert(
    fc.property(fc.record({ x: place, y: place, width: size, height: size }), (last) => {
      const { x, y, width, height } = placeWindow(last, screens[0]!, screens);
      const holds = (area: typeof last) =>
        x >= area.x && y >= area.y && x + width <= area.x + area.width && y + height <= area.y + area.height;
      return screens.some(holds) && width >= 480 && height >= 400;
    }),
    { seed: 1 },
  );
  const last = { x: -1500, y: 100, width: 900, height: 700 };
  expect(placeWindow(last, screens[0]!, screens)).toEqual(last);
  expect(placeWindow(last, screens[0]!, [screens[0]!])).toEqual({ x: 270, y: 112, width: 900, height: 700 });
});

test("a damaged stored value is dropped without affecting the others, and the zoom stays in its range", () => {
  expect(remembered.parse({ bounds: { x: "a" }, zoom: 40, search: "//a", maximized: true })).toEqual({
    maximized: true,
    zoom: 1,
    search: "",
  });
  expect([zoomed(1, "in"), zoomed(1, "out"), zoomed(3, "in"), zoomed(0.5, "out"), zoomed(2, "reset")]).toEqual([
    1.1, 0.9, 3, 0.5, 1,
  ]);
});

test("release notes are the changelog section of one version", () => {
  const changelog = "# Changelog\r\n\r\n## 1.2.10\r\n\r\nTen.\r\n\r\n## 1.2.1 (May)\r\n\r\nOne.\r\n### Fixes\r\n";
  expect(["1.2.10", "1.2.1", "1.2"].map((version) => notesOf(changelog, version))).toEqual([
    "Ten.",
    "One.\r\n### Fixes",
    undefined,
  ]);
});

test("the quit chord leaves Ctrl+Q to terminals, and a right click on empty space opens no menu", () => {
  const press = { key: "q", meta: false, control: false, shift: false, alt: false };
  const presses = [{ meta: true }, { control: true }, { control: true, shift: true }, { meta: true, shift: true }];
  expect(presses.map((held) => isQuitChord({ ...press, ...held }, true))).toEqual([true, false, false, false]);
  expect(presses.map((held) => isQuitChord({ ...press, ...held }, false))).toEqual([false, false, true, false]);
  const nothing = { isEditable: false, selectionText: "", linkURL: "", dictionarySuggestions: [] };
  expect(textMenu(nothing)).toEqual([]);
  expect(
    textMenu({ ...nothing, selectionText: "a", linkURL: "b" }).map((item) => item.label ?? item.role ?? item.type),
  ).toEqual(["Copy Link", "separator", "copy"]);
});

test("variables that Electron and an AppImage add do not reach any shell", () => {
  const launched = {
    ELECTRON_RUN_AS_NODE: "1",
    APPIMAGE: "/home/a/Tau.AppImage",
    APPDIR: "/tmp/.mount_Tau-0.aaaaaa",
    PATH: "/tmp/.mount_Tau-0.aaaaaa:/tmp/.mount_Tau-0.bbbbbb/usr/sbin:/tmp/bin:/usr/bin",
    LD_LIBRARY_PATH: "/tmp/.mount_Tau-0.aaaaaa/usr/lib",
    HOME: "/home/a",
  };
  expect(withoutLauncher(launched)).toEqual({ PATH: "/tmp/bin:/usr/bin", HOME: "/home/a" });
});

test("an AppArmor profile names one program, never a pattern", () => {
  expect(sandboxProfile("tau", "/home/a b/electron")).toContain('profile tau "/home/a b/electron" flags=(unconfined)');
  for (const path of ["/home/*/electron", '/a"b', "/a\nb", "/a{b,c}", "electron"])
    expect(() => sandboxProfile("tau", path), path).toThrow("without special characters");
});
