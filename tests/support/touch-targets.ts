import type { Page } from "playwright-core";

/**
 * Lists the controls on a phone's screen that are less than 44 px wide or tall, the least that Apple's guidelines
 * allow. A control's label, and an `::after` that enlarges it, count as part of it. As in WCAG, whatever has the height of a line
 * of text is exempt: a link inside a sentence, and a line of a diff.
 */
export function smallTargets(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    if (document.documentElement.dataset.device !== "phone") return [];
    const roles = "button link tab switch checkbox radio option treeitem menuitem menuitemradio menuitemcheckbox";
    const controls = [
      "a[href], button, input, select, textarea, summary",
      ...roles.split(" ").map((r) => `[role=${r}]`),
    ];
    return [...document.querySelectorAll(controls.join())].flatMap((control) => {
      const style = getComputedStyle(control);
      const isShown = control.checkVisibility({ visibilityProperty: true, opacityProperty: true });
      const isExempt = style.display === "inline" || control.closest("[inert], .markdown .file-link, .review-line");
      if (!isShown || isExempt || style.pointerEvents === "none") return [];
      const box = (control.closest("label") ?? control).getBoundingClientRect();
      // A control of one pixel is there only for the keyboard or a screen reader.
      if (box.width <= 1 || box.height <= 1) return [];
      const after = getComputedStyle(control, "::after");
      const [width, height] = (["width", "height"] as const).map((side) =>
        Math.round(Math.max(box[side], (after.position === "absolute" && parseFloat(after[side])) || 0)),
      );
      const name = control.ariaLabel ?? control.textContent.slice(0, 40);
      return width! < 44 || height! < 44
        ? [`${width} × ${height}: ${control.localName}.${control.className} “${name}”`]
        : [];
    });
  });
}
