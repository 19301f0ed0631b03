/** The width that the model, the thinking level, the menu and the buttons need before other controls get room. */
const RESERVED_PX = 400;
const LABELLED_PX = 110;
const ICON_PX = 36;

/** As the composer narrows, its controls drop their labels, and then move into the menu from the last one on. */
export function footerLayout(width: number, controls: number): { labels: boolean; inRow: number } {
  const room = Math.max(0, width - RESERVED_PX);
  return { labels: room >= controls * LABELLED_PX, inRow: Math.min(controls, Math.floor(room / ICON_PX)) };
}
