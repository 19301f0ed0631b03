// npm run mutate -- [machine…]
import { readdirSync } from "node:fs";
import { registerHooks } from "node:module";
import { pathToFileURL } from "node:url";
import { alias } from "../../.config/paths.ts";
import type { Model } from "./model.ts";
import { complaintsAbout, mutate, percentCaught, type Score } from "./mutants.ts";
import { SURVIVORS } from "./survivors.ts";

registerHooks({
  resolve(specifier, context, next) {
    const path = specifier.startsWith("tau/") && alias.find(({ find }) => find.test(specifier))?.replacement;
    return next(path ? pathToFileURL(path).href : specifier, context);
  },
});

function print(name: string, score: Score): void {
  const counts = `${score.caught.length} of ${score.caught.length + score.survived.length}`;
  console.log(`${name.padEnd(20)}${percentCaught(score).toFixed(1).padStart(6)}%  ${counts}`);
}

const known = readdirSync(import.meta.dirname).flatMap((file) => /^(.*)\.model\.ts$/.exec(file)?.[1] ?? []);
const names = process.argv.length > 2 ? [...new Set(process.argv.slice(2))] : known;
const unknown = names.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`There is no model named ${unknown.join(" or ")}. The models are: ${known.join(", ")}.`);
  process.exit(2);
}

const total: Score = { caught: [], survived: [], looping: [] };
const ids = new Set<string>();
for (const name of names) {
  const model: Model = (await import(`./${name}.model.ts`)).default;
  const score = await mutate(model);
  print(name, score);
  ids.add(model.machine.id);
  for (const kind of ["caught", "survived", "looping"] as const) total[kind].push(...score[kind]);
}
print("In all", total);
console.log(`Mutants that loop without end, and are not counted: ${total.looping.length}`);

const listed = Object.entries(SURVIVORS).filter(([name]) => names === known || ids.has(name.split(/[. ]/)[0]!));
const complaints = complaintsAbout(total, Object.fromEntries(listed));
for (const complaint of complaints) console.error(complaint);
process.exitCode = complaints.length > 0 ? 1 : 0;
