// What other kits need to give a prompt a goal.
export { goalFields, goalOptions, type GoalOptions } from "./protocol.ts";
