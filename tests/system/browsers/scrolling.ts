// These functions run in the page, so each one stands alone.

export async function frames(count: number) {
  while (count-- > 0) await new Promise(requestAnimationFrame);
}

export function distanceToEnd(selector: string) {
  const { scrollHeight, clientHeight, scrollTop } = document.querySelector(selector);
  return scrollHeight - clientHeight - scrollTop;
}

/** Adds up how far the rows move up and down the screen, frame by frame. A row that was replaced counts as a jump. */
export function recordMovements(selector: string) {
  const log = document.querySelector(selector);
  const moved = (window.moved = { up: 0, down: 0 });
  let before: { row: Element; top: number } | undefined;
  const measure = () => {
    if (before) {
      const distance = before.row.isConnected ? before.row.getBoundingClientRect().top - before.top : -1e6;
      if (distance > 0) moved.down += distance;
      // Until the reader's first step, the transcript still follows the reply.
      else if (moved.down > 0) moved.up -= distance;
    }
    const rows = [...log.querySelectorAll("[data-row]")];
    const row = rows.find((candidate) => candidate.getBoundingClientRect().top > 0);
    before = row && { row, top: row.getBoundingClientRect().top };
  };
  // The newest resize observer is the last thing to run before a paint, so it sees what the reader sees.
  const observer = new ResizeObserver(() => {
    measure();
    observer.disconnect();
    requestAnimationFrame(() => observer.observe(log));
  });
  observer.observe(log);
}

export function movements() {
  return window.moved;
}

/** Scrolls up a little in every frame, as a swipe does, until the mounted rows end. Throws if the page interferes. */
export async function glideUpUninterrupted(selector: string) {
  const log = document.querySelector(selector);
  for (let frame = 0; frame < 40 && log.scrollTop > 0; frame++) {
    log.scrollTop -= 100;
    const expected = log.scrollTop;
    await new Promise(requestAnimationFrame);
    // Rows that were on their way before the swipe began may still arrive.
    if (frame > 5 && log.scrollTop !== expected) throw new Error(`The page set the scroll position in frame ${frame}.`);
  }
}
