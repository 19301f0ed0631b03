import temml, { type Options } from "temml";

/** A macro can turn a short formula into more elements than the page can lay out. */
const MAX_ELEMENTS_PER_CHARACTER = 8;
const MIN_ELEMENT_LIMIT = 200;

export interface MathRequest {
  readonly tex: string;
  readonly display: boolean;
}

/** MathML as plain data, from which React makes the elements. */
export type MathNode = string | { tag: string; props: object; children: MathNode[] };

/** Temml's text, fragment, link and element nodes. */
interface TemmlNode {
  text?: string;
  type?: string;
  attributes?: Record<string, string>;
  classes?: string[];
  style?: Record<string, string>;
  children?: TemmlNode[];
}

/** Throws an error that names the cause if the TeX is wrong. No formula can make a link, an image or an id. */
export function typeset({ tex, display }: MathRequest): MathNode[] {
  let left = Math.max(MIN_ELEMENT_LIMIT, tex.length * MAX_ELEMENTS_PER_CHARACTER);
  const convert = ({ text, type, attributes, classes = [], style, children = [] }: TemmlNode): MathNode[] => {
    if (text !== undefined) return [text];
    if (--left < 0) throw new Error("The formula is too large.");
    const inner = children.flatMap(convert);
    if (!attributes) return inner;
    const { id: _id, href: _href, style: _style, class: named, ...rest } = attributes;
    const className = [named, ...classes].filter(Boolean).join(" ") || undefined;
    return [{ tag: type ?? "span", props: { ...rest, className, style }, children: inner }];
  };
  // An environment such as `align` works only in display mode, and models put it between single dollars too.
  const displayMode = display || /\\begin\{(align|equation|gather|multline|split)|\\tag\b/.test(tex);
  const options: Options = { displayMode, wrap: "tex", throwOnError: true, trust: false, maxSize: [20, 200] };
  // oxlint-disable-next-line no-underscore-dangle -- Temml's other outputs are markup and DOM nodes.
  return convert(temml.__renderToMathMLTree(tex, options) as TemmlNode);
}
