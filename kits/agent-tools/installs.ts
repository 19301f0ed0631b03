import { statSync } from "node:fs";
import { homedir } from "node:os";
import { type AgentProgram, realPathOf, type Source, sourceOf } from "./source.ts";

interface Program {
  readonly id: string;
  readonly label: string;
  readonly program: AgentProgram;
  readonly executable?: string;
}

export interface Install {
  readonly id: string;
  readonly label: string;
  readonly runtimes: string[];
  readonly executable: string;
  /** Changes when the file is replaced. */
  readonly stamp: string;
  readonly source?: Source;
  readonly npm?: string;
}

/** One for each file that runtimes start. A program that its own kit downloads is left to that kit. */
export function installsOf(programs: readonly Program[]): Install[] {
  const found = programs.flatMap(({ executable, ...rest }) => {
    const real = executable && !rest.program.managed && realPathOf(executable);
    return real ? { ...rest, executable, real, source: sourceOf(executable, rest.program, homedir()) } : [];
  });
  return [...Map.groupBy(found, ({ real }) => real)].flatMap(([real, sharing]) => {
    const first = sharing.find(({ source }) => source) ?? sharing[0];
    if (!first) return [];
    const { id, label, executable, source, program } = first;
    const { size, ctimeMs } = statSync(real);
    const runtimes = sharing.map((runtime) => runtime.id);
    return { id, label, runtimes, executable, source, npm: program.releases?.npm, stamp: `${real}@${size}@${ctimeMs}` };
  });
}
