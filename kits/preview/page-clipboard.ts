// Joins a page's clipboard to the user's. The browser's own is shared by all threads, so no page is allowed to read it.
import type { BrowserContext, Frame, Page } from "playwright-core";
import type { Pasted } from "./protocol.ts";

const BINDING = "__tauClipboard";

/** Runs in each frame before its scripts. With a text the binding copies it, and without one it asks for the user's. */
function connect(name: string): void {
  const call = (text?: string): Promise<string | null> =>
    (Reflect.get(globalThis, name) as (text?: string) => Promise<string | null>)(text);
  let written: string | undefined;
  // A handler's data cannot be read once its event has ended.
  // oxlint-disable-next-line typescript/unbound-method -- It is called on its own object below.
  const { setData } = DataTransfer.prototype;
  DataTransfer.prototype.setData = function (type, data): void {
    if (/^text(\/plain)?$/i.test(type)) written = data;
    setData.call(this, type, data);
  };
  const onCopy = (event: Event): void => {
    const [target] = event.composedPath();
    const selected = target instanceof Element && target.matches("[type=password]") ? "" : String(getSelection());
    written = undefined;
    setTimeout(() => {
      const text = event.defaultPrevented ? written : selected;
      if (text) void call(text);
    });
  };
  for (const type of ["copy", "cut"]) addEventListener(type, onCopy, true);
  // A page that is neither local nor on HTTPS has none.
  if (!("Clipboard" in globalThis)) return;
  const readText = async (): Promise<string> => {
    const text = await call();
    if (text === null) throw new DOMException("Read permission denied.", "NotAllowedError");
    return text;
  };
  Object.assign(Clipboard.prototype, {
    readText,
    read: async () => [new ClipboardItem({ "text/plain": new Blob([await readText()], { type: "text/plain" }) })],
    async writeText(text: unknown) {
      await call(String(text));
    },
    async write(items: ClipboardItem[]) {
      const item = items.find(({ types }) => types.includes("text/plain"));
      if (!item) throw new DOMException("Preview copies only text.", "NotAllowedError");
      await call(await (await item.getType("text/plain")).text());
    },
  });
}

export async function connectClipboard(
  context: BrowserContext,
  user: { copy(text: string): void; paste(page: Page): Promise<string | undefined> },
): Promise<void> {
  await context.exposeBinding(BINDING, async ({ page }, text: unknown) => {
    if (typeof text !== "string") return (await user.paste(page)) ?? null;
    user.copy(text);
    return null;
  });
  await context.addInitScript(connect, BINDING);
}

async function focusedFrame(frame: Frame): Promise<Frame> {
  await using focused = await frame.evaluateHandle(() => document.activeElement);
  const inner = await focused.asElement()?.contentFrame();
  return inner ? focusedFrame(inner) : frame;
}

/** The page gets a `paste` event. Unless it handles that itself, the text is typed. */
export async function paste(page: Page, { text, html, files }: Pasted): Promise<void> {
  const encoded = files.map(({ bytes, ...file }) => ({ ...file, base64: Buffer.from(bytes).toString("base64") }));
  const frame = await focusedFrame(page.mainFrame());
  const isUnhandled = await frame.evaluate(
    (given) => {
      const clipboardData = new DataTransfer();
      if (given.text) clipboardData.setData("text/plain", given.text);
      if (given.html) clipboardData.setData("text/html", given.html);
      for (const { name, mime, base64 } of given.files) {
        const bytes = Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));
        clipboardData.items.add(new File([bytes], name, { type: mime }));
      }
      let target = document.activeElement ?? document.documentElement;
      while (target.shadowRoot?.activeElement) target = target.shadowRoot.activeElement;
      return target.dispatchEvent(
        new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }),
      );
    },
    { text, html, files: encoded },
  );
  if (isUnhandled && text) await page.keyboard.insertText(text);
}

/** Presses keys for an agent. A paste gets `copied`, since the browser's own would give what any thread copied last. */
export function press(page: Page, chord: string, copied: string): Promise<void> {
  const has = (key: RegExp): boolean => chord.split("+").some((part) => key.test(part));
  const pastes = (has(/^(Control|Meta)/) && has(/^(Key)?v$/i)) || (has(/^Shift/) && has(/^(Insert|Numpad0)$/));
  return pastes ? paste(page, { text: copied, html: "", files: [] }) : page.keyboard.press(chord);
}
