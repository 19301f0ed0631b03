// What other kits need to give a prompt a goal.
export { goalFields, goalIn, goalOptions, type GoalOptions, parseGoal } from "./protocol.ts";
