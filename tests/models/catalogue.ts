import { type AnyStateMachine, StateMachine } from "xstate";
import type { Model } from "./model.ts";

const modules = import.meta.glob<Record<string, unknown>>(["../../machines/**/*.ts", "../../kits/*/*machine.ts"], {
  eager: true,
});

/** Every machine in core and in kits, with the file that it is in. */
export const MACHINES = Object.entries(modules).flatMap(([path, exports]) =>
  Object.values(exports)
    .filter((value): value is AnyStateMachine => value instanceof StateMachine)
    .map((machine) => ({ machine, path: path.replace("../../", "") })),
);

export const MODELS = Object.values(import.meta.glob<Model>("./*.model.ts", { eager: true, import: "default" }));
