// The user's clicks and keys, played into the page.
import type { Page } from "playwright-core";
import { outlineAt } from "./elements.ts";
import { logUnlessGone } from "./failures.ts";
import { paste } from "./page-clipboard.ts";
import type { ActionResult, Input } from "./protocol.ts";

const MAX_CHOICES = 1000;

/** A drop-down list is a window of the browser's own, which no frame shows. So it is not opened, and the client draws it. */
function choicesAt(page: Page, x: number, y: number): Promise<ActionResult["choices"]> {
  return page.evaluate(
    (at) => {
      const list = document.elementFromPoint(at.x, at.y)?.closest("select:enabled");
      if (!(list instanceof HTMLSelectElement) || list.multiple || list.size > 1) return undefined;
      list.focus();
      return [...list.options].slice(0, at.most).map((option) => ({
        label: option.label.slice(0, 200),
        chosen: option.selected,
        disabled: option.matches(":disabled"),
      }));
    },
    { x, y, most: MAX_CHOICES },
  );
}

async function play(page: Page, event: Input): Promise<ActionResult | undefined> {
  const { mouse, keyboard } = page;
  if (event.type === "text") await keyboard.insertText(event.text);
  if (event.type === "choose")
    await page.locator("select:focus").selectOption({ index: event.index }, { timeout: 2000 });
  if (event.type === "key") await keyboard.press([...event.held, event.key].join("+"));
  if (event.type === "paste") await paste(page, event);
  if (event.type === "aim") return { outline: await outlineAt(page, event) };
  if (!("x" in event)) return undefined;
  await mouse.move(event.x, event.y);
  if (event.type === "wheel") await mouse.wheel(event.dx, event.dy);
  if (event.type !== "down" && event.type !== "up") return undefined;
  const choices =
    event.button === "left"
      ? await choicesAt(page, event.x, event.y).catch(logUnlessGone("Preview could not read a list's choices"))
      : undefined;
  if (choices && event.type === "down") return undefined;
  try {
    for (const key of event.held) await keyboard.down(key);
    await mouse[event.type]({ button: event.button, clickCount: event.clicks });
  } finally {
    for (const key of event.held) await keyboard.up(key);
  }
  return choices && { choices };
}

export async function playAll(page: Page, events: readonly Input[]): Promise<ActionResult> {
  const actionResult: ActionResult = {};
  // As on a real keyboard, an unknown key, or one that arrives while the page navigates, is silently lost.
  for (const event of events)
    Object.assign(
      actionResult,
      await play(page, event).catch(logUnlessGone("Preview could not pass on the user's input", /Unknown key/)),
    );
  return actionResult;
}
