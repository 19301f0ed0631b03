const FILES = import.meta.glob<string>(
  "../../node_modules/@lobehub/icons-static-svg/icons/{antgroup,anthropic,antigravity,azure,baseten,bedrock,cerebras,claude,cloudflare,codex,cursor,deepseek,fireworks,gemini,githubcopilot,grok,groq,huggingface,kimi,lmstudio,meta,minimax,mistral,moonshot,nvidia,ollama,openai,opencode,openrouter,pi,qwen,together,vercel,vertexai,xai,xiaomimimo,zai}.svg",
  { eager: true, query: "?url", import: "default" },
);
const BY_NAME = new Map(Object.entries(FILES).map(([path, address]) => [/(\w+)\.svg$/.exec(path)?.[1], address]));

/** The providers and runtimes whose logo has a different name. */
const NAMES = new Map(
  Object.entries({
    "amazon-bedrock": "bedrock",
    "ant-ling": "antgroup",
    "claude-code": "claude",
    "github-copilot": "githubcopilot",
    google: "gemini",
    "google-vertex": "vertexai",
    moonshotai: "moonshot",
    "openai-codex": "codex",
    xiaomi: "xiaomimimo",
  }),
);

/** The address of a provider's or a runtime's logo. A variant such as `zai-coding-cn` uses its maker's. */
export function markOf(brand: string): string | undefined {
  return [brand, brand.split("-")[0] ?? ""].map((name) => BY_NAME.get(NAMES.get(name) ?? name)).find(Boolean);
}
