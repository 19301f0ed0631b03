// What many bundled kits' host and worker parts share.
import type { defineTool, observers } from "tau/kit/host";

export { printOnce } from "./print-once.ts";

export type Call<Input = unknown> = Parameters<Parameters<typeof defineTool<Input>>[0]["run"]>[0];
export type ObservedEvent = Parameters<Parameters<typeof observers.of>[0]>[0];
