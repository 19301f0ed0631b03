// What each tool does to the page.
import { setTimeout as sleep } from "node:timers/promises";
import { Script } from "node:vm";
import type { Locator, Page } from "playwright-core";
import { Refusal } from "tau/kit";
import { logUnlessGone, TIMED_OUT } from "./failures.ts";
import { press } from "./page-clipboard.ts";
import { MAX_SIDE, SIZES } from "./protocol.ts";
import type { ThreadPage } from "./thread-page.ts";
import type { InputOf, ToolName } from "./tools.ts";

const ACTION_MS = 10_000;
const LOAD_MS = 5000;
/** The time for a handler's first effects, such as a request or a pop-up, to begin. */
const SETTLE_MS = 150;
const WAIT_SECONDS = 10;
export const MAX_WAIT_SECONDS = 50;
const MAX_SHOWN_SNAPSHOT = 8000;
const MAX_RESULT_LENGTH = 45_000;

export interface Outcome {
  readonly text: string;
  readonly jpeg?: Uint8Array<ArrayBuffer>;
  readonly title?: string;
}

type Act<Name extends ToolName> = (of: ThreadPage, input: InputOf<Name>, signal: AbortSignal) => Promise<Outcome>;

function cut(text: string, length: number, remedy = ""): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length).toWellFormed()}\n[Cut after ${length} of ${text.length} characters.${remedy}]`;
}

const refIn = (target: string): string | undefined => /^\[?(?:ref=)?((?:f\d+)?e\d+)\]?$/.exec(target.trim())?.[1];

function locate(page: Page, target: string): Locator {
  const ref = refIn(target);
  return page.locator(ref ? `aria-ref=${ref}` : target);
}

/** A selector's element may still appear, but a missing ref's never will. */
async function find(page: Page, target: string): Promise<Locator> {
  const found = locate(page, target);
  if (refIn(target) && (await found.count().catch(() => 0)) === 0)
    throw new Refusal("not-found", `${target} is not on the page any more. Take a new snapshot.`);
  return found;
}

async function whereabouts(of: ThreadPage): Promise<string> {
  await of.front.refresh();
  const { url, title, isPopUp, problem, request, downloads = [] } = of.status;
  const notes = [
    problem,
    request &&
      `The page asks for ${request.kind === "clipboard" ? "the clipboard" : "a file"}, which only the user can give, in Preview.`,
    ...downloads.map(
      ({ name, problem: failure }) =>
        `Download ${JSON.stringify(name)}: ${failure ?? "the user can save it in Preview."}`,
    ),
  ];
  return [`${isPopUp ? "Pop-up" : "Page"}: ${title ? `${title} at ` : ""}${url}`, ...notes].filter(Boolean).join("\n");
}

async function snapshot(of: ThreadPage, length: number, signal: AbortSignal, target?: string): Promise<string> {
  const { page, problem } = of.front;
  const root = target === undefined ? page : await find(page, target);
  const tree = problem ? "" : await root.ariaSnapshot({ mode: "ai", timeout: ACTION_MS, signal });
  return `${await whereabouts(of)}\n${cut(tree, length, " Give preview_snapshot a target for a part.")}`;
}

/** The page once an action has had its effect, which saves the model a call. */
async function afterwards(of: ThreadPage, signal: AbortSignal): Promise<Outcome> {
  await sleep(SETTLE_MS, undefined, { signal });
  await of.life.value?.settled();
  await of.front.page
    .waitForLoadState("load", { timeout: LOAD_MS })
    .catch(logUnlessGone("Preview could not wait for a page to load", TIMED_OUT));
  return { text: await snapshot(of, MAX_SHOWN_SNAPSHOT, signal) };
}

/** A pop-up may close in answer to the very action. */
function unlessClosed(page: Page): (error: unknown) => void {
  return (error) => {
    if (!page.isClosed()) throw error;
  };
}

/** Models write an expression, a script or a function's body, with or without `await`. Each is only parsed here. */
function runnable(script: string): string {
  const parses = (source: string): boolean => {
    try {
      return Boolean(new Script(source));
    } catch {
      return false;
    }
  };
  const asExpression = `(async () => (\n${script.replace(/;\s*$/, "")}\n))()`;
  return [asExpression, script, `(async () => {\n${script}\n})()`].find(parses) ?? script;
}

export const ACTS: { [Name in ToolName]: Act<Name> } = {
  async open(of, { url, size }, signal) {
    const code = (await of.open(url, size && SIZES[size], signal)) ?? 200;
    const { text } = await afterwards(of, signal);
    return { text: code >= 400 ? `The server answered ${code}.\n${text}` : text };
  },
  snapshot: async (of, { target }, signal) => ({
    text: await snapshot(of, MAX_RESULT_LENGTH, signal, target || undefined),
  }),
  async screenshot(of, { fullPage }, signal) {
    const clip = { x: 0, y: 0, width: MAX_SIDE, height: MAX_SIDE };
    const options = { type: "jpeg", quality: 80, timeout: ACTION_MS, signal } as const;
    const jpeg = await of.front.page.screenshot({ ...options, ...(fullPage && { fullPage, clip }) });
    const text = `${await whereabouts(of)}${fullPage ? `\nAt most its first ${MAX_SIDE} pixels.` : ""}`;
    return { text, jpeg: new Uint8Array(jpeg), title: of.status.title || of.status.url };
  },
  async click(of, { target }, signal) {
    const { page } = of.front;
    await (await find(page, target)).click({ timeout: ACTION_MS, signal }).catch(unlessClosed(page));
    return afterwards(of, signal);
  },
  async type(of, { target, text, submit }, signal) {
    const { page } = of.front;
    const [field, options] = [await find(page, target), { timeout: ACTION_MS, signal }];
    const isList = await field.evaluate((element) => element.localName === "select", undefined, options);
    await (isList ? field.selectOption(text, options) : field.fill(text, options));
    if (submit) await field.press("Enter", options).catch(unlessClosed(page));
    return afterwards(of, signal);
  },
  async press(of, { key }, signal) {
    const { page } = of.front;
    await press(page, key, of.life.value?.copied ?? "").catch(unlessClosed(page));
    return afterwards(of, signal);
  },
  async scroll(of, { target, x = 0, y = 0 }, signal) {
    const { page } = of.front;
    if (!target && !x && !y) throw new Refusal("invalid", "Give a target, x or y.");
    const start = target ? await find(page, target) : page.locator(":root");
    if (target) await start.scrollIntoViewIfNeeded({ timeout: ACTION_MS, signal });
    const position = await start.evaluate(
      (element, [left, top]) => {
        const scrolls = (box: Element): boolean =>
          /auto|scroll/.test(getComputedStyle(box).overflow) &&
          (left ? box.scrollWidth > box.clientWidth : box.scrollHeight > box.clientHeight);
        // An app often scrolls a pane of its own, and not the document.
        const middle = document.elementFromPoint(innerWidth / 2, innerHeight / 2);
        let box = element === document.documentElement ? middle : element;
        while (box && !scrolls(box)) box = box.parentElement;
        if (!box || box === document.documentElement) box = document.scrollingElement ?? document.documentElement;
        box.scrollBy({ left, top, behavior: "instant" });
        return `x ${Math.round(box.scrollLeft)}, y ${Math.round(box.scrollTop)} of ${box.scrollHeight - box.clientHeight}`;
      },
      [x, y] as const,
      { timeout: ACTION_MS, signal },
    );
    return { text: `Scrolled to ${position}.` };
  },
  async evaluate(of, { script }) {
    const { page } = of.front;
    const result = await page.evaluateHandle(runnable(script));
    const text = await result.evaluate(async (given: unknown, length) => {
      const value: unknown = typeof given === "function" ? await (given as () => unknown)() : given;
      const plain = (_: string, part: unknown): unknown =>
        part instanceof Element
          ? part.outerHTML
          : part instanceof NodeList || part instanceof Map || part instanceof Set
            ? [...part]
            : typeof part === "bigint" || part instanceof Error
              ? String(part)
              : part;
      const whole = typeof value === "string" ? value : (JSON.stringify(value, plain) ?? "undefined");
      return whole.length > length
        ? `${whole.slice(0, length)}\n[Cut after ${length} of ${whole.length} characters.]`
        : whole;
    }, MAX_RESULT_LENGTH);
    result.dispose().catch(logUnlessGone("Preview could not release a script's result"));
    return { text: text.toWellFormed() || '""' };
  },
  async wait(of, { text, target, gone, seconds = WAIT_SECONDS }, signal) {
    if (!(seconds > 0 && seconds <= MAX_WAIT_SECONDS))
      throw new Refusal("invalid", `seconds must be above 0, and at most ${MAX_WAIT_SECONDS}.`);
    const { page } = of.front;
    const inside = target ? locate(page, target) : undefined;
    const wanted = text ? (inside?.filter({ hasText: text }) ?? page.getByText(text)) : inside;
    if (!wanted) await sleep(seconds * 1000, undefined, { signal });
    await wanted
      ?.filter({ visible: true })
      .first()
      .waitFor({ state: gone ? "detached" : "attached", timeout: seconds * 1000, signal })
      .catch((error: unknown) => {
        if (!(error instanceof Error && error.name === "TimeoutError")) throw error;
        throw new Refusal("failed", `${text || target} ${gone ? "still shows" : "does not show"} after ${seconds} s.`);
      });
    return { text: await snapshot(of, MAX_SHOWN_SNAPSHOT, signal) };
  },
  async console(of) {
    const lines = of.log.lines.map(({ level, text }) => `[${level}] ${text}`).join("\n");
    return {
      text: `${await whereabouts(of)}\n${lines.slice(-MAX_RESULT_LENGTH).toWellFormed() || "The console is empty."}`,
    };
  },
};
