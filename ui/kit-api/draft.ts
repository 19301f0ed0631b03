export { plainText } from "../../machines/client/composer/chips.ts";
export { attachedIn, contentOf } from "../../machines/client/composer/drafts.ts";
