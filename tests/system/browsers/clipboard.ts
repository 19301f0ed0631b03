// Puts things on the display's real clipboard. A browser allows that only during a click, so these add a button.
import type { DrivenPage } from "./driven-page.ts";

async function copy(page: DrivenPage, type: string, content: Buffer): Promise<void> {
  await page.run(
    (mime: string, bytes: number[]) => {
      const button = Object.assign(document.createElement("button"), { id: "test-copy", textContent: "Copy" });
      button.style.cssText = "position: fixed; inset: 0 auto auto 0; z-index: 1000";
      button.addEventListener("click", () => {
        const blob = new Blob([new Uint8Array(bytes)], { type: mime });
        void navigator.clipboard.write([new ClipboardItem({ [mime]: blob })]).then(() => button.remove());
      });
      document.body.append(button);
    },
    type,
    [...content],
  );
  await page.click("#test-copy");
  await page.gone("#test-copy");
}

export const copyText = (page: DrivenPage, text: string) => copy(page, "text/plain", Buffer.from(text));
export const copyImage = (page: DrivenPage, png: Buffer) => copy(page, "image/png", png);
