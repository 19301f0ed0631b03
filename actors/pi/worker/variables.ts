import type { FolderVariables } from "../../../machines/protocol/tools.ts";

/** The values that the current folder's variables have replaced. */
let replaced: FolderVariables = {};

function assign(variables: FolderVariables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
}

/** Puts a folder's variables into this process's environment, in place of those from the last call. */
export function applyVariables(variables: FolderVariables = {}): void {
  assign(replaced);
  replaced = Object.fromEntries(Object.keys(variables).map((name) => [name, process.env[name] ?? null]));
  assign(variables);
}
