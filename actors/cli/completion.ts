// Shell completion. The scripts only call `tau`, so they keep working when its commands change.
import { Argument, type Command, Option } from "commander";
import { readOnce } from "../../machines/client/link/watching.ts";
import { host } from "../../machines/protocol/host.ts";
import { threads } from "../../machines/protocol/threads.ts";
import type { CliContext } from "./context.ts";
import { oneLine, print, write } from "./output.ts";
import { findHost } from "./reach-host.ts";

/** `tau complete -- WORDS…` prints `words`, `files` or `folders`, then one line for each word: word, tab, description. */
const SCRIPTS = {
  bash: `_tau() {
  local kind word about
  COMPREPLY=()
  {
    read -r kind
    while IFS=$'\\t' read -r word about; do COMPREPLY+=("$word"); done
  } < <(tau complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
  case $kind in
    files) compopt -o default 2>/dev/null ;;
    folders) compopt -o dirnames 2>/dev/null ;;
  esac
}
complete -F _tau tau
`,
  zsh: `#compdef tau
_tau() {
  local -a lines
  lines=("\${(@f)$(tau complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)}")
  compset -P '--*='
  case $lines[1] in
    files) _files ;;
    folders) _files -/ ;;
    *) lines=("\${(@)\${(@)lines[2,-1]//:/\\\\:}/$'\\t'/:}"); _describe tau lines ;;
  esac
}
if [[ $funcstack[1] == _tau ]]; then _tau "$@"; else compdef _tau tau; fi
`,
  fish: `function __tau_complete
    set -l word (commandline -ct)
    set -l lines (tau complete -- (commandline -opc)[2..-1] "$word" 2>/dev/null)
    set -l flag (string match -r -- '^--[^=]*=' "$word")
    switch "$lines[1]"
        case files
            __fish_complete_path "$word"
        case folders
            __fish_complete_directories "$word"
        case '*'
            printf '%s\\n' "$flag"$lines[2..-1]
    end
end
complete -c tau -f -k -a '(__tau_complete)'
`,
};

const RECENT_THREADS = 200;
const HOST_DEADLINE_MS = 1000;

type Candidate = readonly [word: string, about: string];
type Offer = "files" | "folders" | "threads" | "runtimes" | readonly Candidate[];

/** Chooses what to offer from the name that the value has in the help. */
function offerFor(value: Argument | Option | undefined): Offer {
  if (!value) return [];
  if (value.argChoices) return value.argChoices.map((choice) => [choice, ""]);
  const name = value instanceof Option ? (/[<[](\w+)/.exec(value.flags)?.[1] ?? "") : value.name();
  if (value.name() === "runtime") return "runtimes";
  if (value.name() === "thread" || (name === "id" && value.description.startsWith("the thread"))) return "threads";
  if (["dir", "old", "new"].includes(name) || (name === "path" && value instanceof Argument)) return "folders";
  return ["path", "file", "source"].includes(name) ? "files" : [];
}

/** Returns what can replace the last word, and the part of that word that is already typed. */
export function complete(program: Command, given: readonly string[]): { offer: Offer; typed: string } {
  // Bash splits `--access=ask` at the sign, and the others do not.
  const words = given.flatMap((word, at) => {
    if (word === "=") return at === given.length - 1 ? [""] : [];
    return /^(--[^=]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
  });
  const typed = words.pop() ?? "";
  const help = program.createHelp();
  let [command, position, literal] = [program, 0, false];
  let wantsValue: Option | undefined;
  for (const word of words) {
    const next = position === 0 && command.commands.find((sub) => [sub.name(), ...sub.aliases()].includes(word));
    if (wantsValue) wantsValue = undefined;
    else if (!literal && word === "--") literal = true;
    else if (!literal && /^-./.test(word))
      wantsValue = command.options.find(({ long, short, required }) => required && [long, short].includes(word));
    else if (next) command = next;
    else if (word !== "help" || command.commands.length === 0) position++;
  }
  if (wantsValue) return { typed, offer: offerFor(wantsValue) };
  if (!literal && typed.startsWith("-"))
    return { typed, offer: help.visibleOptions(command).map(({ long = "", description }) => [long, description]) };
  if (position === 0 && command.commands.length > 0)
    return { typed, offer: help.visibleCommands(command).map((sub) => [sub.name(), sub.description()]) };
  const last = command.registeredArguments.at(-1);
  return { typed, offer: offerFor(command.registeredArguments[position] ?? (last?.variadic ? last : undefined)) };
}

/** Completion never starts a host. */
async function fromHost(context: CliContext, what: "threads" | "runtimes"): Promise<Candidate[]> {
  const peer = (await findHost(context))?.peer;
  if (!peer) return [];
  if (what === "runtimes") return (await readOnce(peer, host)).runtimes.map(({ id, label }) => [id, label]);
  return (await peer.ask(threads, "list", { limit: RECENT_THREADS })).rows.map(({ id, title }) => [id, title]);
}

export function addCompletionCommands(program: Command, context: CliContext): void {
  program
    .command("completion")
    .description("print a shell completion script for `tau`")
    .addArgument(new Argument("<shell>").choices(Object.keys(SCRIPTS)))
    .action((shell: keyof typeof SCRIPTS) => write(SCRIPTS[shell]));
  program
    .command("complete", { hidden: true })
    .argument("[words...]")
    .action(async (words: string[]) => {
      const { offer, typed } = complete(program, words);
      if (offer === "files" || offer === "folders") return print(offer);
      setTimeout(() => process.exit(), HOST_DEADLINE_MS);
      const candidates = typeof offer === "string" ? await fromHost(context, offer) : offer;
      // Bash inserts a word unquoted, and a thread's id comes from a file, so unsafe words are left out.
      const fitting = candidates.filter(([word]) => word.startsWith(typed) && /^[\w@./-]+$/.test(word));
      print(["words", ...fitting.map(([word, about]) => `${word}\t${oneLine(about).slice(0, 80)}`.trim())].join("\n"));
    });
}
