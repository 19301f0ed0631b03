/** How much of a screen is scrolled at a time, so that some lines stay for orientation. */
const SCROLL_SHARE = 0.85;

/** Scrolls on, and returns true, if the question's text goes on below what is visible. */
export function scrollsOn(card: Element): boolean {
  const [text, scroller] = [card.querySelector(".question-body"), card.closest(".inbox-page")];
  if (!text || !scroller || text.getBoundingClientRect().bottom <= scroller.getBoundingClientRect().bottom + 1)
    return false;
  scroller.scrollBy({ top: scroller.clientHeight * SCROLL_SHARE });
  return true;
}
