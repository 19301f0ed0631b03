// All views are in one file, since a request for each would delay the first page.
export const VIEWS = import.meta.glob("../../kits/*/view.tsx", { import: "default", eager: true });
// Their rules name only their own classes, so those of a kit that is off match nothing.
import.meta.glob("../../kits/*/styles.css", { eager: true });
