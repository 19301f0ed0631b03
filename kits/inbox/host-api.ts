// What other bundled kits may use to find the threads that need the user.
export { itemOf } from "./items.ts";
export { OpenQuestions } from "./questions.ts";
export { followRows } from "./rows.ts";
