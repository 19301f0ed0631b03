/** The width that the model, the thinking level, the menu and the buttons need before other controls get room. */
const RESERVED_PX = 400;
/** The same with an icon for the thinking level, and without that control. */
const WITH_ICON_PX = 310;
const WITHOUT_THINKING_PX = 230;
const LABELLED_PX = 110;
const TEXT_PX = 90;
const ICON_PX = 36;

export interface FooterLayout {
  /** Every control has its icon and its label. */
  readonly labels: boolean;
  /** The controls that are in force are in the row. Otherwise they are named on a line above it. */
  readonly keepsInForce: boolean;
  /** How many of the other controls are in the row. */
  readonly others: number;
  readonly thinking: "label" | "icon" | "menu";
}

/** As the composer narrows, controls drop their labels and then move into the menu. Those in force are the last to go. */
export function footerLayout(width: number, inForce: number, others: number): FooterLayout {
  if (width >= RESERVED_PX + (inForce + others) * LABELLED_PX)
    return { labels: true, keepsInForce: true, others, thinking: "label" };
  const rest = width - inForce * TEXT_PX;
  return {
    labels: false,
    keepsInForce: rest >= WITHOUT_THINKING_PX,
    others: Math.min(others, Math.floor(Math.max(0, rest - RESERVED_PX) / ICON_PX)),
    thinking: rest >= RESERVED_PX ? "label" : rest >= WITH_ICON_PX ? "icon" : "menu",
  };
}
