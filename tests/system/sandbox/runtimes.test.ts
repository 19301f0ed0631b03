import { sandboxContract } from "../../contracts/sandbox.ts";
import { claudeCode, codex, gemini, openCode, pi } from "../../support/agents.ts";

sandboxContract(pi, ".pi/agent/mcp-auth.json");
sandboxContract(claudeCode, ".claude/.credentials.json");
sandboxContract(codex, ".codex/auth.json");
sandboxContract(gemini, ".gemini/oauth_creds.json");
sandboxContract(openCode, ".local/share/opencode/auth.json");
