// What a reader of the transcript sees and does.
import { crc32, deflateSync } from "node:zlib";
import type { Locator } from "playwright-core";
import type { TauPage } from "./browser.ts";
import type { SessionBuilder } from "./sessions.ts";

/** Lets the page draw, and mount the rows that it makes after drawing. */
export function frames({ page }: TauPage, count = 6): Promise<void> {
  return page.evaluate(async (left) => {
    while (left-- > 0) await new Promise(requestAnimationFrame);
  }, count);
}

export function topOf(element: Locator): Promise<number> {
  return element.evaluate((node) => Math.round(node.getBoundingClientRect().top));
}

/** Whether an element is mounted, and within the transcript's view. */
export function inView(element: Locator): Promise<boolean> {
  return element.evaluateAll((nodes) =>
    nodes.some((node) => {
      const [box, view] = [node.getBoundingClientRect(), node.closest(".log, .cm-scroller")?.getBoundingClientRect()];
      return view !== undefined && box.bottom > view.top && box.top < view.bottom;
    }),
  );
}

export function exactly({ log }: TauPage, text: string): Locator {
  return log.getByText(text, { exact: true });
}

/** The first paragraph or prompt that is wholly in view. */
export async function firstVisibleBlock(tau: TauPage): Promise<Locator> {
  const text = await tau.log.evaluate((log) => {
    const { top } = log.getBoundingClientRect();
    return [...log.querySelectorAll(".prose p, .bubble-text")].find((node) => node.getBoundingClientRect().top >= top)
      ?.textContent;
  });
  return exactly(tau, text ?? "nothing is in view");
}

export async function scrollBy(tau: TauPage, pixels: number): Promise<void> {
  await tau.log.evaluate((log, by) => log.scrollBy(0, by), pixels);
  await frames(tau);
}

export function clipboard({ page }: TauPage): Promise<string> {
  return page.evaluate(() => navigator.clipboard.readText());
}

/** A grey PNG. */
export function png(size: number): Buffer {
  const chunk = (type: string, data: Buffer): Buffer => {
    const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
    bytes.writeUInt32BE(data.length);
    bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4);
    return bytes;
  };
  const rows = Buffer.alloc(size * (size + 1), 150).map((grey, at) => (at % (size + 1) === 0 ? 0 : grey));
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    chunk("IHDR", Buffer.from([0, 0, 0, size, 0, 0, 0, size, 8, 0, 0, 0, 0])),
    chunk("IDAT", deflateSync(rows)),
    chunk("IEND", Buffer.alloc(0)),
  ]);
}

export const RICH_CODE = '// Adds up.\nexport const sum = (a: number) => a + 1 + "<b>";';

/** One turn with every kind of row and of Markdown. */
export function richTurn(session: SessionBuilder, imageAddress = "http://127.0.0.1/chart.png"): SessionBuilder {
  const image = { type: "image", mimeType: "image/png", data: png(40).toString("base64") };
  const answer = [
    "## The cause",
    "The **sum** was ~~right~~ off by *one* in `sum()`, see [the source](src/sum.ts:2) &amp; https://example.com/docs.",
    "- [x] Fix it\n- [ ] Ship it",
    "1. First\n   - Nested\n2. Second",
    "> Measure twice.",
    "| File | Lines |\n| --- | --: |\n| sum.ts | 12 |",
    `\`\`\`ts\n${RICH_CODE}\n\`\`\``,
    '<img src="x" onerror="alert(1)"><script>alert(2)</script>',
    "[Script](javascript:alert(3)) [Data](data:text/html,x) [Local](file://server/share/a.txt) [Bare](//example.com/x)",
    `![A chart](${imageAddress})`,
  ].join("\n\n");
  return session
    .add({ message: { role: "user", content: [{ type: "text", text: "Fix @src/sum.ts please" }, image] } })
    .reply([
      { type: "thinking", thinking: "The loop looks wrong." },
      { type: "text", text: "I will look first." },
    ])
    .tool("read", { path: "src/sum.ts" }, "the old source")
    .tool("edit", { path: "src/sum.ts" }, "Edited.", { details: { diff: " 1 // Adds up.\n-2 a + 2\n+2 a + 1" } })
    .tool("bash", { command: "make lint" }, "no findings")
    .tool("bash", { command: "make test" }, "\u001b[31m1 failed\u001b[0m, \u001b[32m7 passed\u001b[0m", {
      isError: true,
    })
    .tool("read", { path: "plot.png" }, "", { content: [{ type: "text", text: "An image." }, image] })
    .reply(answer);
}
