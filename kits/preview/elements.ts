// Finds the element that the user points at, and describes it for an agent.
import type { Frame, Page } from "playwright-core";
import { Refusal } from "tau/kit";
import { type Aim, type Outline, outline, type PickedElement } from "./protocol.ts";

const MAX_HTML_LENGTH = 3000;
const MARGIN = 12;
const SCREENSHOT_MS = 10_000;
/** Playwright's way to continue a selector inside a frame, which Preview's tools therefore take. */
const INTO_FRAME = " >> internal:control=enter-frame >> ";

type Point = NonNullable<Aim["at"]>;
type Found = Outline & { html: string; above: number };

/** Runs in the page. Without a point, it gives the element that has the focus. */
function innermostAt(at: Point | undefined): Element {
  const within = (root: Document | ShadowRoot): Element | null =>
    at ? root.elementFromPoint(at.x, at.y) : root.activeElement;
  let found = within(document) ?? document.documentElement;
  for (let inner; found.shadowRoot && (inner = within(found.shadowRoot)) && inner !== found;) found = inner;
  // An icon's paths are not what anyone means.
  return found.closest("svg") ?? found;
}

/** Runs in the page. It describes the ancestor that is `up` levels above `start`, and says how many levels it climbed. */
function describe(start: Element, { up, most }: { up: number; most: number }): Found {
  const hostOf = (of: Element): Element | undefined => (of.getRootNode() as Partial<ShadowRoot>).host;
  let [element, above] = [start, 0];
  for (let next; above < up && (next = element.parentElement ?? hostOf(element)); above++) element = next;

  const stepFor = (of: Element): string => {
    const testId = of.getAttribute("data-testid");
    const id = of.getAttribute("id");
    const classes = [...of.classList].slice(0, 2).map((name) => `.${CSS.escape(name)}`);
    const own = id
      ? `#${CSS.escape(id)}`
      : testId
        ? `[data-testid="${CSS.escape(testId)}"]`
        : CSS.escape(of.localName) + classes.join("");
    const siblings = [...(of.parentNode?.children ?? [])];
    return siblings.filter((other) => other.matches(own)).length > 1
      ? `${own}:nth-child(${siblings.indexOf(of) + 1})`
      : own;
  };
  const selectorOf = (of: Element): string => {
    const root = of.getRootNode() as Document | ShadowRoot;
    let path = stepFor(of);
    for (let parent = of.parentElement; parent && root.querySelectorAll(path).length > 1; parent = parent.parentElement)
      path = `${stepFor(parent)} > ${path}`;
    const host = hostOf(of);
    return host ? `${selectorOf(host)} >> ${path}` : path;
  };

  let html = "";
  if (most > 0) {
    // In another document, the copy runs no code and loads nothing. React keeps a typed password in an attribute.
    const copy = document.implementation.createHTMLDocument().importNode(element, true);
    for (const field of [copy, ...copy.querySelectorAll("input")])
      if (field.matches("[type=password]")) field.removeAttribute("value");
    html = copy.outerHTML.length > most ? `${copy.outerHTML.slice(0, most)}…` : copy.outerHTML;
  }
  const { x, y, width, height } = element.getBoundingClientRect();
  return {
    selector: selectorOf(element).slice(0, 2000),
    name: stepFor(element).slice(0, 60),
    box: { x, y, width, height },
    html,
    above,
  };
}

async function find(frame: Frame, { at, up }: Aim, most: number): Promise<Found> {
  await using element = await frame.evaluateHandle(innermostAt, at);
  const inner = await element.contentFrame();
  if (!inner) return element.evaluate(describe, { up, most });
  const holder = await element.evaluate(describe, { up: 0, most: 0 });
  const border = await element.evaluate(({ clientLeft, clientTop }) => ({ clientLeft, clientTop }));
  const [x, y] = [holder.box.x + border.clientLeft, holder.box.y + border.clientTop];
  const found = await find(inner, { at: at && { x: at.x - x, y: at.y - y }, up }, most);
  if (found.above < up) {
    const outer = await element.evaluate(describe, { up: up - found.above - 1, most });
    return { ...outer, above: outer.above + found.above + 1 };
  }
  const box = { ...found.box, x: found.box.x + x, y: found.box.y + y };
  return { ...found, box, selector: holder.selector + INTO_FRAME + found.selector };
}

/** A page's scripts can change what its functions return, so the result is checked. */
function outlineOf(found: Found): Outline {
  const { selector, name, ...rest } = outline.parse(found);
  return { ...rest, selector: selector.toWellFormed(), name: name.toWellFormed() };
}

export async function outlineAt(page: Page, aim: Aim): Promise<Outline> {
  return outlineOf(await find(page.mainFrame(), aim, 0));
}

export async function pick(page: Page, aim: Aim): Promise<PickedElement> {
  const found = await find(page.mainFrame(), aim, MAX_HTML_LENGTH);
  const { box, ...names } = outlineOf(found);
  const view = page.viewportSize() ?? box;
  const [x, y] = [Math.max(0, box.x - MARGIN), Math.max(0, box.y - MARGIN)];
  const width = Math.min(view.width, box.x + box.width + MARGIN) - x;
  const height = Math.min(view.height, box.y + box.height + MARGIN) - y;
  if (width < 1 || height < 1)
    throw new Refusal("invalid", "That element is out of view. Scroll to it, and pick it again.");
  const png = await page.screenshot({ clip: { x, y, width, height }, caret: "initial", timeout: SCREENSHOT_MS });
  const html = found.html.slice(0, MAX_HTML_LENGTH + 1).toWellFormed();
  return { ...names, box, html, url: page.url().slice(0, 2000), view, png: new Uint8Array(png) };
}
