interface Model {
  readonly key: string;
  readonly price?: { readonly input: number; readonly output: number };
}

const SMALL = /(?<![a-z])(haiku|mini|nano|flash|lite|luna|small)(?![a-z])/i;

/** With a router, such as `openrouter/anthropic/…`, it includes the maker. */
const sourceOf = ({ key }: Model): string => key.slice(0, key.lastIndexOf("/"));
const priceOf = ({ price }: Model): number => (price ? price.input + price.output : 0);

/** Returns the cheapest small model of the thread's own provider, so that the prompt is sent to nobody new. */
export function smallModelFor(key: string | undefined, models: readonly Model[]): string | undefined {
  const own = models.find((model) => model.key === key);
  if (!own) return undefined;
  // A free model beside paid ones may come on other terms, such as training on prompts.
  const fits = (model: Model): boolean => priceOf(model) <= priceOf(own) && (priceOf(model) > 0 || priceOf(own) === 0);
  return models
    .filter((model) => sourceOf(model) === sourceOf(own) && SMALL.test(model.key.slice(sourceOf(own).length)))
    .filter(fits)
    .toSorted((a, b) => priceOf(a) - priceOf(b) || a.key.length - b.key.length)[0]?.key;
}
