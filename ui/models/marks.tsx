import type { ReactNode } from "react";
import { marksOf } from "../../machines/client/models/marks.ts";
import type { RuntimeInfo } from "../../machines/protocol/host.ts";
import type { Model } from "../../machines/protocol/models.ts";
import { useWatched } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";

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
function markOf(brand: string): string | undefined {
  return [brand, brand.split("-")[0] ?? ""].map((name) => BY_NAME.get(NAMES.get(name) ?? name)).find(Boolean);
}

/** Drawn in the colour of the surrounding text. A brand that Tau has no logo for shows its initial. */
export function BrandMark({ brand }: { brand: string }): ReactNode {
  const address = markOf(brand);
  if (address) return <span className="brand" aria-hidden style={{ maskImage: `url("${address}")` }} />;
  return <span className="brand" aria-hidden data-initial={Array.from(brand)[0]} />;
}

export function useRuntimeInfo(runtime: string): RuntimeInfo | undefined {
  return useWatched(useWorkbench().host, ({ runtimes }) => runtimes.find(({ id }) => id === runtime));
}

/** Draws a runtime's logo. An instance that the user has added shows its initials. */
export function RuntimeMark({ runtime }: { runtime: string }): ReactNode {
  const known = useRuntimeInfo(runtime);
  if (!known || known.kind === runtime) return <BrandMark brand={runtime} />;
  const words = known.label.match(/[\p{L}\p{N}]+/gu) ?? [runtime];
  const initials = words.filter((_, at) => at === 0 || at === words.length - 1).map((word) => Array.from(word)[0]);
  return <span className="brand initials" aria-hidden data-initial={initials.join("")} />;
}

/** How a model is reached: its provider if Tau has that logo, and the runtime unless the provider is its own. */
export function RouteMarks({ runtime, model }: { runtime: string; model: Model }): ReactNode {
  const known = useRuntimeInfo(runtime);
  return (
    <span className="brands" data-tooltip={`${known?.label ?? runtime} via ${model.provider}`}>
      {marksOf(model, known ?? { id: runtime, homeProviders: [] })
        .filter((brand) => brand === runtime || markOf(brand))
        .map((brand) =>
          brand === runtime ? <RuntimeMark key={brand} runtime={brand} /> : <BrandMark key={brand} brand={brand} />,
        )}
    </span>
  );
}
