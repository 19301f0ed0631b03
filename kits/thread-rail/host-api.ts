// What other bundled kits may use of the thread list.
export { activeAt, isUnread, shelfOf } from "./marks.ts";
