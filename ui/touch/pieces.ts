// What core's components draw in a compact layout.
import "./screen.css";
import "./list.css";
import "./sheets.css";
import "./phone.css";
import "./targets.css";

export { ActionSheet } from "./action-sheet.tsx";
export { Grip } from "./grip.tsx";
export { HostFact } from "./host-name.tsx";
export { ListHead, NewThreadButton } from "./list-head.tsx";
export { BackButton, PhoneTools } from "./phone-bar.tsx";
export { PhoneNav } from "./phone-nav.tsx";
export { SwipeRow } from "./swipe-row.tsx";
export { TouchLayer } from "./touch-layer.ts";
