// What a 50,000-line diff costs the page, in a repository of 50,000 files.
import { join } from "node:path";
import { launchBrowser, TauPage } from "../support/browser.ts";
import { Sandbox } from "../support/sandbox.ts";
import { counted, scaled } from "./scale.ts";

const FILES = scaled(50_000);
/** 25,000 lines are removed and as many added: half of them in one file, and the rest in a hundred. */
const CHANGED = [scaled(12_500), ...Array.from({ length: scaled(100) }, () => 125)];
const LINES = CHANGED.reduce((sum, lines) => sum + lines);
const DIFF = `A ${counted(2 * LINES)}-line diff`;
const REFUSAL = ":text('This diff is over')";

interface TraceEvent {
  name: string;
  pid: number;
  tid: number;
  /** Microseconds by the clock, and on a processor. */
  dur?: number;
  tdur?: number;
  args?: { name?: string };
}

const code = (lines: number, word: string): string =>
  Array.from({ length: lines }, (_, line) => `export const ${word}${line} = measure("${word}", ${line});\n`).join("");

function longestTask(trace: Buffer): string {
  const events: TraceEvent[] = JSON.parse(trace.toString()).traceEvents;
  const pages = events.filter(({ args }) => args?.name === "CrRendererMain");
  const tasks = events.filter(
    ({ name, pid, tid }) => name === "RunTask" && pages.some((page) => page.pid === pid && page.tid === tid),
  );
  if (tasks.length === 0) throw new Error("The trace holds no task of the page.");
  const most = (time: "dur" | "tdur") => (Math.max(...tasks.map((task) => task[time] ?? 0)) / 1000).toFixed(0);
  return `${most("dur")} ms (processor time ${most("tdur")} ms)`;
}

export async function reviewFigures(): Promise<Record<string, string>> {
  const browser = await launchBrowser();
  const box = await Sandbox.create();
  try {
    const writeChanged = (word: string) =>
      CHANGED.forEach((lines, file) => box.write(join(box.project, `src/${file}.ts`), code(lines, word)));
    for (let file = CHANGED.length; file < FILES; file++)
      box.write(join(box.project, `rest/${file % 200}/${file}.txt`), "same\n");
    writeChanged("before");
    box.git("init", "-q");
    box.git("add", "-A");
    box.git("commit", "-qm", "Start");
    writeChanged("after");

    const tau = await TauPage.open(browser, await box.link());
    const { page } = tau;
    await tau.button("Review").waitFor();
    await page.waitForTimeout(3000);
    // Locators by role would run long tasks of their own in the page.
    const shown = (selector: string) => page.locator(selector).first().waitFor();
    const traced = async (work: () => Promise<unknown>): Promise<string> => {
      await browser.startTracing(page, { categories: ["devtools.timeline", "disabled-by-default-devtools.timeline"] });
      await work();
      await page.waitForTimeout(500);
      return longestTask(await browser.stopTracing());
    };

    let took = 0;
    const opening = await traced(async () => {
      const began = performance.now();
      await tau.press("ControlOrMeta+Shift+G");
      await shown(`.review-line, ${REFUSAL}`);
      took = performance.now() - began;
      await shown(`.review-line .syntax-keyword, ${REFUSAL}`);
    });
    if (await page.locator(REFUSAL).isVisible()) return { [`${DIFF}: until it is refused`]: `${took.toFixed(0)} ms` };
    await shown(`.review-counts:has-text('+${LINES}−${LINES}')`);
    await page.locator(".review-list").focus();
    return {
      [`${DIFF}: until its first lines show`]: `${took.toFixed(0)} ms`,
      [`${DIFF}: longest task as it opens`]: opening,
      [`${DIFF}: longest task in a jump to its end`]: await traced(async () => {
        await tau.press("End");
        await shown(".review-line:focus-within .syntax-keyword");
      }),
      [`${DIFF}: longest task in the switch to the split view`]: await traced(async () => {
        await page.locator("[aria-label='Split view']").click();
        await shown(".review-line + .review-line");
      }),
    };
  } finally {
    await browser.close();
    await box.close();
  }
}
