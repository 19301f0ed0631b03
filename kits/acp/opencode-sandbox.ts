import { parse } from "jsonc-parser";

type Config = Record<string, Record<string, object | undefined> | undefined>;

/**
 * OpenCode's file tools follow links, and its own sign-in is in its sandbox. These variables make it ask before each
 * of them, so that the gate can check the path.
 */
export function askingAboutFiles(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const config = (parse(env.OPENCODE_CONFIG_CONTENT ?? "") ?? {}) as Config;
  // These two agents never edit, which the rule for all agents would override.
  const readers = ["plan", "explore"].map(
    (name) => [name, { permission: { edit: "deny" }, ...config.agent?.[name] }] as const,
  );
  return {
    OPENCODE_PERMISSION: JSON.stringify({ read: "ask", edit: "ask", grep: "ask", external_directory: "ask" }),
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      ...config,
      agent: { ...config.agent, ...Object.fromEntries(readers) },
      // Otherwise a blocked call would end the turn.
      experimental: { ...config.experimental, continue_loop_on_deny: true },
    }),
  };
}
