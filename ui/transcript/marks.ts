import { type RefObject, useEffect } from "react";

const NAME = "found";
const MAX_MARKS = 500;

function rangesOf(root: Element, text: string): Range[] {
  const ranges: Range[] = [];
  const nodes: Text[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode())
    if (!walker.currentNode.parentElement?.closest(".for-readers, .message-actions"))
      nodes.push(walker.currentNode as Text);
  // Colouring and emphasis cut a match into several nodes, so the search is over their joined text.
  let [index, passed] = [0, 0];
  const locate = (offset: number): [Text, number] => {
    while (index < nodes.length - 1 && passed + (nodes[index]?.length ?? 0) < offset)
      passed += nodes[index++]?.length ?? 0;
    return [nodes[index] as Text, offset - passed];
  };
  const joined = nodes.map(({ data }) => data).join("");
  for (const match of joined.matchAll(new RegExp(RegExp.escape(text), "gi")).take(MAX_MARKS)) {
    const range = new Range();
    range.setStart(...locate(match.index));
    range.setEnd(...locate(match.index + match[0].length));
    ranges.push(range);
  }
  return ranges;
}

/** Brings the first match in the revealed rows into view, where a long message or a box that scrolls would hide it. */
export function showFirstMark(log: Element, text: string): void {
  const [first] = [...log.querySelectorAll("[data-revealed]")].flatMap((row) => rangesOf(row, text));
  if (!first) return;
  const inner = first.startContainer.parentElement?.closest("pre, .table-frame");
  for (const frame of inner ? [inner, log] : [log]) {
    const [box, view] = [first.getBoundingClientRect(), frame.getBoundingClientRect()];
    if (box.top < view.top || box.bottom > view.bottom - 40) frame.scrollTop += box.top - view.top - view.height / 3;
    if (box.left < view.left || box.right > view.right) frame.scrollLeft += box.left - view.left - view.width / 3;
  }
}

/** Marks a text wherever the log shows it, without touching the elements. */
export function useMarks(log: RefObject<HTMLElement | null>, text: string | undefined): void {
  useEffect(() => {
    const element = log.current;
    if (!element || !text) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const mark = (): void => {
      timer = undefined;
      CSS.highlights.set(NAME, new Highlight(...rangesOf(element, text)));
    };
    const changes = new MutationObserver(() => (timer ??= setTimeout(mark, 100)));
    changes.observe(element, { subtree: true, childList: true, characterData: true });
    mark();
    return () => {
      changes.disconnect();
      clearTimeout(timer);
      CSS.highlights.delete(NAME);
    };
  }, [log, text]);
}
