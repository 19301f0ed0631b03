import { homedir } from "node:os";
import { join, resolve } from "node:path";

export function stateLocation(): string {
  return resolve(process.env.TAU_USER_DATA || join(homedir(), ".tau", "state"));
}
