/** More than a browser's own bars, or the strip of suggestions over a hardware keyboard. */
const MIN_KEYBOARD_PX = 140;

/**
 * Sets `data-keyboard` on the body while an on-screen keyboard is up. Android shrinks the page for it, but iOS covers
 * the page and scrolls it instead, so `--keyboard` gives the covered height.
 */
export function followKeyboard(viewport: VisualViewport): void {
  let tallest = { width: 0, height: 0 };
  const look = (): void => {
    const { clientWidth: width, clientHeight: pageHeight } = document.documentElement;
    // A pinch shrinks the viewport too.
    const height = viewport.height * viewport.scale;
    const isTyping = document.activeElement?.matches(":read-write") === true;
    if (width !== tallest.width || pageHeight > tallest.height)
      // If the device is rotated with the keyboard up, only the screen's size is left to compare with.
      tallest = { width, height: isTyping && document.body.hasAttribute("data-keyboard") ? tallest.width : pageHeight };
    const isUp = isTyping && tallest.height - height > MIN_KEYBOARD_PX;
    document.body.toggleAttribute("data-keyboard", isUp);
    document.documentElement.style.setProperty("--keyboard", `${isTyping ? Math.max(0, pageHeight - height) : 0}px`);
    if (isTyping && viewport.scale === 1 && viewport.pageTop > 0) scrollTo(0, 0);
  };
  for (const event of ["resize", "scroll"]) viewport.addEventListener(event, look);
  addEventListener("focusin", look);
  look();
}
