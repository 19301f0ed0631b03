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

/** The controls in those parts of the page that a finger can reach, and that are under 44 px. */
export function smallTargets({ page }: TauPage, parts: string) {
  return page.locator(`:is(${parts}) :is(a, button, input)`).evaluateAll((controls) =>
    controls
      .filter((control) => control.checkVisibility() && getComputedStyle(control).pointerEvents !== "none")
      .filter((control) => Math.min(control.clientWidth, control.clientHeight) < 44)
      .map((control) => `${control.ariaLabel ?? control.textContent}: ${control.clientWidth}×${control.clientHeight}`),
  );
}
