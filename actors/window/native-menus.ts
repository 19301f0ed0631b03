import { type BrowserWindow, Menu, type MenuItemConstructorOptions } from "electron";
import type { MenuRow } from "../../machines/protocol/window.ts";
import type { MenuAction, MenuItem } from "../../machines/window/menus.ts";

export function buildMenu(items: readonly MenuItem[], act: (action: MenuAction) => void): Menu {
  const template = ({ action, submenu, ...item }: MenuItem): MenuItemConstructorOptions => ({
    ...item,
    ...(submenu && { submenu: submenu.map(template) }),
    ...(action && { click: () => act(action) }),
  });
  return Menu.buildFromTemplate(items.map(template));
}

/** macOS reports a menu closed before it reports the click that closed it. */
const LATE_CLICK_MS = 100;

/** `x` and `y` are in the page's pixels. Resolves with the id of the row that was chosen. */
export function popUp(window: BrowserWindow, rows: MenuRow[], x: number, y: number): Promise<number | undefined> {
  const chosen = Promise.withResolvers<number | undefined>();
  const template = ({ id, label, checked, disabled, rows: inner }: MenuRow): MenuItemConstructorOptions =>
    label === undefined
      ? { type: "separator" }
      : {
          // A single ampersand would mark the next letter as the row's access key.
          label: label.replaceAll("&", "&&"),
          enabled: !disabled,
          ...(checked !== undefined && { type: "checkbox", checked }),
          ...(inner ? { submenu: inner.map(template) } : { click: () => chosen.resolve(id) }),
        };
  const zoom = window.webContents.getZoomFactor();
  Menu.buildFromTemplate(rows.map(template)).popup({
    window,
    x: Math.round(x * zoom),
    y: Math.round(y * zoom),
    callback: () => void setTimeout(() => chosen.resolve(undefined), LATE_CLICK_MS),
  });
  return chosen.promise;
}
