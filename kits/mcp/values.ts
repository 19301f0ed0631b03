// Each agent expands something in a server's values. What the user types stays text, unless it names a variable.
import { Refusal } from "tau/kit";
import { asPiText } from "../model-servers/api.ts";
import type { NewServer } from "./protocol.ts";

/** `${NAME}` anywhere, or `$NAME` in capitals as a value's last word, as in "Bearer $TOKEN". */
const VARIABLE = /\$\{([A-Za-z_]\w*)\}|(?<=^|\s)\$([A-Z_][A-Z\d_]*)$/g;

interface Notation {
  readonly variable: (name: string) => string;
  readonly text: (text: string) => string;
}

const braced = (name: string): string => `\${${name}}`;

function written(value: string, { variable, text }: Notation): string {
  let [result, done] = ["", 0];
  for (const { 0: whole, 1: inBraces, 2: name = inBraces ?? "", index } of value.matchAll(VARIABLE)) {
    result += text(value.slice(done, index)) + variable(name);
    done = index + whole.length;
  }
  return result + text(value.slice(done));
}

/** Rewrites a server's headers or variables. */
function withValues(server: NewServer, notation: Notation): NewServer {
  const rewritten = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, written(value, notation)]));
  return "url" in server
    ? { ...server, headers: rewritten(server.headers) }
    : { ...server, env: rewritten(server.env) };
}

/** Pi expands `$NAME`, and runs a value that starts with `!` as a command. */
export function forPi(server: NewServer): NewServer {
  return withValues(server, { variable: braced, text: asPiText });
}

/** Claude Code expands only `${NAME}` and `${NAME:-default}`. */
export function forClaudeCode(server: NewServer): NewServer {
  return withValues(server, { variable: braced, text: (text) => text });
}

/** Gemini CLI expands `$NAME` twice: in all of its settings if the variable is set, and then in these values, unless escaped. */
export function forGemini(server: NewServer, env: NodeJS.ProcessEnv): NewServer {
  const text = (given: string): string => {
    if (given.matchAll(/\$(\w+)/g).some(([, name = ""]) => Object.hasOwn(env, name)))
      throw new Refusal(
        "invalid",
        "A value has a $ before the name of a variable, which Gemini CLI would replace. If you mean that variable, write ${NAME}.",
      );
    return given.replaceAll("$", "\\$");
  };
  return withValues(server, { variable: braced, text });
}

/** OpenCode replaces `{env:NAME}` with a variable and `{file:PATH}` with a file's text, anywhere in its settings. */
export function forOpenCode(server: NewServer): NewServer {
  if (JSON.stringify(server).includes("{file:"))
    throw new Refusal(
      "invalid",
      "OpenCode would replace {file:…} with that file's text. If you want that, add the server in its settings file.",
    );
  return withValues(server, { variable: (name) => `{env:${name}}`, text: (text) => text });
}
