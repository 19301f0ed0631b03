import type { ReactNode } from "react";
import { marksOf } from "../../machines/client/models/marks.ts";
import type { RuntimeInfo } from "../../machines/protocol/host.ts";
import type { Model } from "../../machines/protocol/models.ts";
import { useWatched } from "../hooks.ts";
import { useWorkbench } from "../workbench.ts";
import { markOf } from "./brands.ts";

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

/** How a model is reached: its provider, and the runtime unless the provider is that runtime's own. */
export function RouteMarks({ runtime, model }: { runtime: string; model: Model }): ReactNode {
  const known = useRuntimeInfo(runtime);
  return (
    <span className="brands" data-tooltip={`${known?.label ?? runtime} via ${model.provider}`}>
      {marksOf(model, known ?? { id: runtime, homeProviders: [] }).map((brand) =>
        brand === runtime ? <RuntimeMark key={brand} runtime={brand} /> : <BrandMark key={brand} brand={brand} />,
      )}
    </span>
  );
}
