// Runs before the page's modules. It is built as a classic script for old browsers, and may use only old APIs.
import { OLDEST_BROWSERS } from "../../machines/client/device/oldest-browsers.ts";

/** The newest thing that the page needs from Chrome, Firefox and Safari, in that order. */
const isSupported = "escape" in RegExp && "Highlight" in window && "Iterator" in window;

if (!isSupported) {
  const { chrome, firefox, safari } = OLDEST_BROWSERS;
  // The open template swallows the rest of the page, so no module runs and a sign-in link stays unused.
  document.write(`<main><h1>This browser is too old for Tau</h1>
    <p>Tau needs Chrome or Edge ${chrome}, Firefox ${firefox}, Safari ${safari} or a later version.
    On an iPhone or iPad, every browser needs iOS ${safari} or later.</p>
    <p>Update this browser, or open the same address in another one.</p></main><template>`);
  document.body.style.cssText =
    "max-width: 36em; margin: 20vh auto; padding: 0 24px; font: 16px/1.5 system-ui, sans-serif";
}
