import type { TauPage } from "../../support/browser.ts";

/** A headless browser cannot show notifications. Returns a function that lists those that the page has asked for. */
export async function standInForNotifications({ page }: TauPage) {
  await page.evaluate(`
    window.notices = [];
    window.Notification = class extends EventTarget {
      static permission = "granted";
      constructor(title, { body }) { super(); notices.push(title + " | " + body); }
    };`);
  return () => page.evaluate("notices");
}
